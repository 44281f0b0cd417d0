package publish

import (
	"regexp"
	"strings"
)

// section is a part of a description: a heading and its text, with the blank lines that follow.
type section struct {
	text string
	role role
}

// role decides where a section goes in a project's template, and how late it is cut.
type role int

const (
	detail   role = iota // what a reviewer can do without
	summary              // the title, and what the work is for
	changes              // what was done
	standing             // how the run ended, and its cautions
	evidence             // what vouches for the work
	notice               // what must be read first
	closing              // our own line that closes an issue
	form                 // the project's own words
)

// isKept reports whether the section is cut only when cutting the others is not enough.
func (s section) isKept() bool { return s.role != detail && s.role != summary && s.role != changes }

// heading is the section's first line.
func (s section) heading() string {
	line, _, _ := strings.Cut(s.text, "\n")
	return line
}

// sectionsOf takes a run's report apart. Joined again, the sections are the report.
func sectionsOf(report string) (sections []section) {
	const status = `\*\*(done|failed|unverified|stopped|running|waiting)\*\*`
	roles := map[role]*regexp.Regexp{
		summary:  regexp.MustCompile(`^# `),
		standing: regexp.MustCompile(`^` + status),
		changes:  regexp.MustCompile(`^## (What changed|The work)$`),
		evidence: regexp.MustCompile(`^## (How it was checked|What was tried)$`),
	}
	begins := regexp.MustCompile(`^(##? |</?details>|` + status + `)`)
	for _, text := range split(report, begins) {
		s := section{text: text}
		if !begins.MatchString(text) {
			s.role = notice
		}
		for role, heading := range roles {
			if heading.MatchString(s.heading()) {
				s.role = role
			}
		}
		sections = append(sections, s)
	}
	return sections
}

// split cuts Markdown before each line at which the pattern matches, unless that is in a fence or a comment.
func split(markdown string, begins *regexp.Regexp) (texts []string) {
	var open enclosure
	from, at := 0, 0
	for line := range strings.Lines(markdown) {
		if at > from && open == "" && begins.MatchString(markdown[at:]) {
			texts, from = append(texts, markdown[from:at]), at
		}
		open, at = open.after(line), at+len(line)
	}
	return append(texts, markdown[from:])
}

// enclosure is what would end the fence or the comment that a line is in, or "" outside them.
type enclosure string

const inComment enclosure = "-->"

// after returns the enclosure of the next line.
func (e enclosure) after(line string) enclosure {
	indent := line[:len(line)-len(strings.TrimLeft(line, " "))] // without it, a fence in a list would not be ended
	line = strings.TrimSpace(line)
	fence := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
	switch {
	case e == inComment || e == "" && strings.HasPrefix(line, "<!--"):
		if strings.Contains(line, string(inComment)) {
			return ""
		}
		return inComment
	case e == "" && len(fence) >= 3 && !strings.Contains(line[len(fence):], "`"):
		return enclosure(indent + fence)
	case line == fence && strings.HasPrefix(fence, strings.TrimSpace(string(e))):
		return ""
	}
	return e
}
