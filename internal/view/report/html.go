package report

import (
	"html/template"
	"slices"
	"strings"

	agentteam "agent-team"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/change"
)

// HTML returns the report and the diff as one page that has no script and loads nothing.
// Outside the diff's own lines it names no folder of the run, and none of the private ones.
func HTML(s *runstate.State, diff change.Diff, private ...string) (string, error) {
	public := func(text string) string { return WithoutPaths(text, s, private...) }
	findings := FindingsOn(s, "")
	for i := range findings {
		f := &findings[i]
		for _, text := range []*string{&f.Text, &f.Outcome, &f.Script, &f.Output, &f.Proof} {
			*text = public(*text)
		}
	}
	diff.Parts = slices.Clone(diff.Parts)
	for i := range diff.Parts {
		diff.Parts[i].Paths = nil // the page is sent on, and a file that the work never touched may be private
	}
	drawn, err := change.Draw(diff, findings)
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
