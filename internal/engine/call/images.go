package call

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
)

// warnOfImages warns, once for each member, if the user has attached images that the member may be unable to see.
func (cr *Caller) warnOfImages(m roster.Member, call journal.Call) error {
	images := slices.DeleteFunc(slices.Clone(cr.start.Attachments), func(name string) bool {
		return !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(name)))
	})
	about := catalog.Named(m.Backend())
	var why string
	switch {
	case len(images) == 0 || call.Request != nil || call.Step == journal.StepSummarize || call.Step == journal.StepDiscover:
		return nil
	case m.External() || about.Agent != "" || m.Endpoint != nil:
		why = "may not be able to see %s: that depends on its program and its model"
	case !about.Images:
		why = "cannot see %s, since its CLI shows its model no image from a file"
	default:
		return nil
	}
	return cr.log.Say(journal.Warned, "", "%s "+why, m.Name, render.Few(images))
}
