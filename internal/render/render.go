// Package render fills the texts under templates/, each by its file name without ".md".
package render

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"text/template"
	"time"

	agentteam "agent-team"
	"agent-team/internal/sanitize"
)

var all = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"fence": Fence, "item": item, "sublist": sublist, "prose": prose, "cell": cell,
		"code": code, "join": strings.Join, "count": Count, "few": Few, "seconds": Seconds,
		"nth": func(index int) int { return index + 1 },
	}).ParseFS(agentteam.Templates, "templates/*.md", "templates/prompts/*.md")
})

// Text fills the named template.
func Text(name string, data any) (string, error) {
	templates, err := all()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = templates.ExecuteTemplate(&text, name+".md", data)
	return text.String(), err
}

// Fence sets text in a code fence that nothing inside it can close.
func Fence(language, text string) string {
	fence := ticks(text, 3)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// ticks is a run of backticks that is longer than any in text.
func ticks(text string, least int) string {
	run := 0
	for _, b := range []byte(text) {
		if run++; b != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// code sets text as one inline code span.
func code(text string) string {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\n", " ")
	if mark := ticks(text, 1); len(mark) > 1 {
		return mark + " " + text + " " + mark
	}
	return "`" + text + "`"
}

// item keeps text of several lines inside one list item.
func item(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") }

// cell keeps text inside one table cell.
func cell(text string) string { return strings.ReplaceAll(prose(sanitize.Line(text, 200)), "|", `\|`) }

// sublist sets the lines after the first as a list under it.
func sublist(text string) string { return strings.ReplaceAll(prose(text), "\n", "\n  - ") }

// prose keeps a model's words from becoming HTML or a fetched image where Markdown is shown. Code spans stay as they are.
func prose(text string) string {
	escape := strings.NewReplacer("<", "&lt;", "![", `!\[`)
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for n, line := range lines {
		parts := strings.Split(line, "`")
		simple := len(parts)%2 == 1 && !strings.Contains(line, "``") && !strings.Contains(line, "\\`")
		for i := range parts {
			if i%2 == 0 || !simple {
				parts[i] = escape.Replace(parts[i])
			}
		}
		if lines[n] = strings.Join(parts, "`"); !simple {
			lines[n] = strings.ReplaceAll(strings.ReplaceAll(lines[n], `\`, `\\`), "`", "\\`")
		}
	}
	return strings.Join(lines, "\n")
}

// Count writes "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Few names the first few of what may be many.
func Few(names []string) string { return First(8, names) }

// First lists this many of the names, and counts the rest.
func First(shown int, names []string) string {
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// Seconds writes a length of time as briefly as is useful, such as "0.4s" or "3m12s".
func Seconds(s float64) string {
	if s < 10 {
		return fmt.Sprintf("%.1fs", s)
	}
	return time.Duration(s * float64(time.Second)).Round(time.Second).String()
}

// Title returns the line of a task that says what it is: the first, unless that is a comment or a heading
// of an issue's template, such as "### Describe the bug".
func Title(task string) string {
	var heading string
	commented := false
	for line := range strings.Lines(task) {
		line = strings.TrimSpace(line)
		switch {
		case commented || strings.HasPrefix(line, "<!--"):
			commented = !strings.Contains(line, "-->")
		case strings.HasPrefix(line, "##"), strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**"):
			heading = cmp.Or(heading, strings.Trim(line, "#* "))
		case line != "" && !strings.HasPrefix(line, "```"):
			return strings.TrimPrefix(line, "# ")
		}
	}
	return heading
}
