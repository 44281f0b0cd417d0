package change

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	agentteam "agent-team"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
)

// Style is the name, in agentteam.Templates, of the style sheet for what Draw returns.
const Style = "templates/change.css"

// Finding is a judge's remark. Its text begins with the place that it is about.
type Finding struct {
	Heading string // its id, weight, finder and state
	Text    string
	Open    bool

	Outcome, Script, Output string // of its repro, if it has one
}

// Draw returns the patch as a piece of HTML. The note says what a reader must know of it, such as why it is empty.
func Draw(patch, note string, findings []Finding) (template.HTML, error) {
	files, err := Parse(patch)
	if err != nil {
		return "", err
	}
	Place(files, findings)
	data := struct {
		Note           string
		Files          []File
		Added, Removed int64
	}{Note: note, Files: files}
	for _, f := range files {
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

// Place puts each finding under the line that it names or else at the top of its file, and unfolds a file with an
// open one. A finding about no file of the change is left out: the lists of findings have it.
func Place(files []File, findings []Finding) {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	for _, finding := range findings {
		path, number := verdict.Files{Changed: paths, All: paths}.Locate(finding.Text)
		i := slices.Index(paths, path)
		if i < 0 {
			continue
		}
		file := &files[i]
		place := &file.Findings
		if at := slices.IndexFunc(file.Lines, func(l Line) bool { return l.New == int64(number) }); at >= 0 && number > 0 {
			place = &file.Lines[at].Findings
		}
		*place = append(*place, finding)
		file.Count++
		file.addToDigest(fmt.Sprint(finding))
		if finding.Open {
			file.Fold = ""
		}
	}
}
