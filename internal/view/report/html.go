package report

import (
	"fmt"
	"html/template"
	"strings"

	agentteam "agent-team"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/change"
)

// Diff is a patch, with what a reader must know of it, such as why it is empty.
type Diff struct{ Patch, Note string }

// HTML returns the report and the diff as one page that has no script and loads nothing.
// Outside the diff's own lines it names no folder of the run, and none of the private ones.
func HTML(s *runstate.State, diff Diff, private ...string) (string, error) {
	public := func(text string) string { return WithoutPaths(text, s, private...) }
	findings := FindingsOn(s, "")
	for i := range findings {
		f := &findings[i]
		f.Text, f.Outcome, f.Script, f.Output = public(f.Text), public(f.Outcome), public(f.Script), public(f.Output)
	}
	drawn, err := change.Draw(diff.Patch, diff.Note, findings)
	if err != nil {
		return "", err
	}
	style, err := agentteam.Templates.ReadFile(change.Style)
	if err != nil {
		return "", err
	}
	t, err := template.New("REPORT.html").Funcs(template.FuncMap{
		"join": strings.Join, "count": render.Count, "seconds": render.Seconds, "public": public,
	}).ParseFS(agentteam.Templates, "templates/REPORT.html")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, struct {
		Report
		Change template.HTML
		Style  template.CSS
	}{Of(s), drawn, template.CSS(style)})
	return sanitize.Text(text.String()), err
}

// FindingsOn returns what judges said of one subtask's work or, with "", of all the work.
func FindingsOn(s *runstate.State, subtask string) (all []change.Finding) {
	for _, c := range Of(s).Catches {
		byJudge := c.ID != "" && c.Weight != "flag" && c.Where != journal.Planning.String()
		if !byJudge || subtask != "" && c.Where != subtask {
			continue
		}
		f := change.Finding{
			Heading: fmt.Sprintf("%s %s, %s, found by %s: %s", c.Where, c.ID, c.Weight, c.By, c.State),
			Text:    c.Text, Open: c.State == string(journal.Open),
		}
		if c.Repro != nil {
			f.Outcome, f.Script, f.Output = c.Repro.Outcome, c.Repro.Script, c.Repro.Output
		}
		all = append(all, f)
	}
	return all
}
