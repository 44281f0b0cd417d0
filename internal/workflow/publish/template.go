package publish

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/github"
)

// templateAmong returns the file that GitHub would begin a pull request with, or "".
// Of a folder of templates it takes the only one. Among several, the choice is a person's.
func templateAmong(files []string) string {
	const name = `(?i)^pull[_-]request[_-]template`
	for _, pattern := range []string{name + `(\.\w+)?$`, name + `/[^/]+\.md$`} {
		isTemplate := regexp.MustCompile(pattern)
		for _, folder := range []string{".github/", "", "docs/"} {
			var found []string
			for _, file := range files {
				rest, inside := strings.CutPrefix(file, folder)
				if inside && isTemplate.MatchString(rest) {
					found = append(found, file)
				}
			}
			if len(found) == 1 || len(found) > 1 && path.Dir(found[0]) == path.Clean(folder) {
				return found[0]
			}
		}
	}
	return ""
}

// defaultAmong is templateAmong for those that GitHub offers, whose folders it does not tell. It returns the text.
func defaultAmong(offered []github.Template) string {
	for _, t := range offered {
		if len(offered) == 1 || templateAmong([]string{t.Filename}) != "" {
			return t.Body
		}
	}
	return ""
}

// asks has for each role what the heading of its place says, the likeliest first.
var asks = map[role][]string{
	summary:  {`descri|summary|overview|purpose`, `\bwhat\b|\bwhy\b|motivation|context`, `change`},
	changes:  {`change|solution|implementation`, `descri|summary|overview|purpose`, `\bwhat\b`},
	evidence: {`\btest|verif|validat|\bqa\b|\bchecked`},
	closing:  {`\bissues?\b|ticket|\bfixes\b|\bcloses\b`},
}

// notOurs is in the headings that ask for a person's choice or word, whatever else they say.
const notOurs = `\btypes?\b|\bkinds?\b|check ?list|breaking|change ?log|release.note|` +
	`user.facing|screenshot|licen[cs]e|\bcla\b`

// placeFor returns the index of the template's section that asks for the role, or -1.
func placeFor(r role, fields []string) int {
	if r == standing {
		r = summary
	}
	never := notOurs
	if r == summary || r == changes { // as in "How was this change tested?"
		never += "|" + asks[evidence][0]
	}
	for _, words := range asks[r] {
		wanted, unwanted := regexp.MustCompile(words), regexp.MustCompile(never)
		i := slices.IndexFunc(fields, func(field string) bool {
			heading := strings.ToLower(section{text: field}.heading())
			return templateHeading().MatchString(field) && wanted.MatchString(heading) && !unwanted.MatchString(heading)
		})
		if i >= 0 {
			return i
		}
	}
	return -1
}

// templateHeading matches at a heading of either kind, and at a bold line that stands for one.
func templateHeading() *regexp.Regexp {
	return regexp.MustCompile(`^(#{1,6} |\*\*[^*\n]+\*\*:? *\n|\w.*\n(---+|===+) *\n)`)
}

// fill puts our sections under the template's headings that ask for them. Without such a heading, what a reader needs
// first goes before the template, and the rest after it. Every box stays as the project wrote it.
func fill(template string, ours []section) []section {
	template = strings.TrimSpace(strings.ReplaceAll(template, "\r\n", "\n")) + "\n"
	fields := split(template, templateHeading())
	placed := make([][]section, len(fields))
	closesAt := placeFor(closing, fields)
	if slices.ContainsFunc(ours, func(s section) bool { return s.role == closing }) {
		closesAt = takeBlankClosing(fields, closesAt)
	}
	var before, after []section
	for _, s := range withoutTitle(ours) {
		at := placeFor(s.role, fields)
		if s.role == closing {
			at = closesAt
		}
		s.text = paragraph(s.text)
		switch {
		case at >= 0:
			s.text = regexp.MustCompile(`^##? (.*)\n`).ReplaceAllString(s.text, "**$1**\n\n")
			placed[at] = append(placed[at], s)
		case s.role == detail || s.role == evidence:
			after = append(after, s)
		default:
			before = append(before, s)
		}
	}
	filled := before
	for i, field := range fields {
		prompt := split(field, regexp.MustCompile(`^ *[-*+] +\[[ xX]?\]`))[0] // our words go before the boxes
		if len(placed[i]) == 0 {
			prompt = field
		}
		filled = append(append(filled, section{paragraph(prompt), form}), placed[i]...)
		filled = append(filled, section{paragraph(field[len(prompt):]), form})
	}
	return append(filled, after...)
}

// takeBlankClosing removes from the fields a line such as "Fixes # (issue)", and returns the index of the one that
// had it, or else otherwise.
func takeBlankClosing(fields []string, otherwise int) int {
	blank := regexp.MustCompile(`(?i)^(?:[-*] )?(?:closes|fixes|resolves):? #(?: ?[(<\[{][^!\n]*[)>\]}]|[a-z_]*) *\n`)
	for i, field := range fields {
		var kept []string
		found := false
		for _, text := range split(field, blank) {
			found = found || blank.MatchString(text)
			kept = append(kept, blank.ReplaceAllString(text, ""))
		}
		if found {
			fields[i] = strings.Join(kept, "")
			return i
		}
	}
	return otherwise
}

// withoutTitle takes the first report's title out, since the pull request has one of its own.
func withoutTitle(sections []section) []section {
	sections = slices.Clone(sections)
	first := slices.IndexFunc(sections, func(s section) bool { return s.role == summary })
	if first >= 0 {
		_, sections[first].text, _ = strings.Cut(sections[first].text, "\n")
	}
	return sections
}

// paragraph ends a text with one blank line, so that what follows is no part of it.
func paragraph(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return strings.TrimRight(strings.TrimLeft(text, "\n"), " \n") + "\n\n"
}
