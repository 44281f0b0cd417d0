package report

import (
	"html/template"
	"strings"

	agentteam "agent-team"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

type page struct {
	Report
	Diff     []diffLine
	DiffNote string
}

type diffLine struct{ Class, Text string }

// HTML returns the report and the diff as one page that has no script and loads nothing.
// The note says what a reader must know of the diff, such as why there is none.
func HTML(s *runstate.State, diff, note string) (string, error) {
	t, err := template.New("REPORT.html").Funcs(template.FuncMap{
		"join": strings.Join, "count": render.Count, "seconds": render.Seconds,
	}).ParseFS(agentteam.Templates, "templates/REPORT.html")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, page{Of(s), diffLines(diff), note})
	return sanitize.Text(text.String()), err
}

func diffLines(diff string) (lines []diffLine) {
	inHunk := false
	for text := range strings.Lines(diff) {
		line := diffLine{Text: text}
		switch {
		case strings.HasPrefix(text, "diff "):
			line.Class, inHunk = "file", false
		case strings.HasPrefix(text, "@@"):
			line.Class, inHunk = "quiet", true
		case !inHunk:
			line.Class = "quiet"
		case text[0] == '+':
			line.Class = "added"
		case text[0] == '-':
			line.Class = "removed"
		}
		lines = append(lines, line)
	}
	return lines
}
