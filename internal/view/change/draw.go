package change

import (
	"fmt"
	"html/template"
	"strings"

	agentteam "agent-team"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
)

// Style is the name, in agentteam.Templates, of the style sheet for what Draw returns.
const Style = "templates/change.css"

// Draw returns the diff and its findings as a piece of HTML.
func Draw(diff Diff, findings []Finding) (template.HTML, error) {
	files, others, err := Place(diff.Parts, findings)
	if err != nil {
		return "", err
	}
	data := struct {
		Note           string
		Files          []File
		Others         []Finding
		Marks          []Mark
		Changed        int // of the files
		Added, Removed int64
	}{Note: diff.Note, Files: files, Others: others, Marks: follow(diff.Parts, files, diff.Marks)}
	for _, f := range files {
		if !f.IsUnchanged {
			data.Changed++
		}
		data.Added += f.Added
		data.Removed += f.Removed
	}
	t, err := template.New("CHANGE.html").Funcs(template.FuncMap{"count": render.Count, "line": drawLine}).
		ParseFS(agentteam.Templates, "templates/CHANGE.html")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, data)
	return template.HTML(sanitize.Text(text.String())), err
}

// drawLine is not in the template, which takes several times as long over a change of many thousand lines.
func drawLine(l Line) template.HTML {
	text := template.HTMLEscapeString(l.Text)
	if l.Kind == "hunk" {
		return template.HTML(`<div class="hunk">` + text + `</div>`)
	}
	number := func(n int64) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprint(n)
	}
	const format = `<div class="line %s"><i data-old="%s" data-new="%s"></i>%s</div>`
	return template.HTML(fmt.Sprintf(format, l.Kind, number(l.Old), number(l.New), text))
}
