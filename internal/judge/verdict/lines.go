package verdict

import (
	"iter"
	"strings"

	"agent-team/internal/sanitize"
)

// line is a line of a reply that is not blank.
type line struct {
	raw      string
	text     string // without indent, bullet, heading marks and leading emoji
	indent   int
	level    int  // of a Markdown heading, else 0
	bullet   byte // '-', '*', '+', '1' for a number, '|' for a table's row, or 0
	quoted   bool // in a code fence, a blockquote, a diff or a comment: not the judge's own words
	enclosed bool // in a fence or an aside that an earlier line opened
	afterGap bool // a blank line or a rule came before it
}

var (
	bulletMark = pattern(`^([-*+•‣◦–]|\d{1,3}[.)])\s+(\[[ x]\]\s+)?`)
	diffStart  = pattern(`^(diff --git |@@ |--- a/|\+\+\+ )`)
	diffLine   = pattern(`^([-+ \\]|index |new file|deleted file)`)
)

// normalize gives reply plain line ends, and unwraps it when it is wholly one code fence.
func normalize(reply string) string {
	text := sanitize.Text(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ").Replace(reply))
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	fence, info := cutFence(first)
	if fence == "" || strings.EqualFold(info, "diff") || strings.EqualFold(info, "patch") {
		return text
	}
	depth, offset := 1, 0
	for raw := range strings.Lines(rest) {
		// Models nest fences of one length; only an opening one names a language.
		if inner, info := cutFence(raw); strings.HasPrefix(inner, fence) {
			if info != "" {
				depth++
			} else {
				depth--
			}
			if depth == 0 {
				if offset+len(raw) == len(rest) {
					return rest[:offset]
				}
				break
			}
		}
		offset += len(raw)
	}
	return text
}

// cutFence returns the ticks or tildes of a line that opens or closes a code fence, and the word after them.
func cutFence(s string) (fence, info string) {
	s = strings.TrimSpace(s)
	if !strings.HasPrefix(s, "```") && !strings.HasPrefix(s, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(s, s[:1])
	if strings.Contains(info, "`") {
		return "", ""
	}
	return s[:len(s)-len(info)], strings.TrimSpace(info)
}

// lines walks text. Indents count from the least indented line.
func lines(text string) iter.Seq[line] {
	margin := len(text)
	for raw := range strings.Lines(text) {
		if strings.TrimSpace(raw) != "" {
			margin = min(margin, indentOf(raw))
		}
	}
	return func(yield func(line) bool) {
		var quotes quoting
		gap, inTable := false, false
		for raw := range strings.Lines(text) {
			l := line{
				raw: strings.TrimRight(raw, " \t\n"), text: strings.TrimSpace(raw),
				indent: indentOf(raw) - margin, afterGap: gap,
			}
			if l.text == "" {
				gap, inTable = true, false
				continue
			}
			l.cutMarks()
			l.enclosed = quotes.fence != "" || quotes.closer != ""
			l.quoted = quotes.covers(l)
			if !l.quoted && strings.Trim(l.raw, "-=*_|: \t") == "" {
				gap = !inTable
				continue
			}
			header := l.bullet == '|' && !inTable
			l.quoted = l.quoted || header
			gap, inTable = false, l.bullet == '|'
			if !yield(l) {
				return
			}
		}
	}
}

func indentOf(raw string) int {
	blanks := raw[:len(raw)-len(strings.TrimLeft(raw, " \t"))]
	return len(blanks) + 3*strings.Count(blanks, "\t")
}

func (l *line) cutMarks() {
	l.text = withPlainMarks(l.text)
	if rest := strings.TrimLeft(l.text, "#"); rest != l.text && strings.HasPrefix(rest, " ") {
		l.level, l.text = len(l.text)-len(rest), strings.Trim(rest, " #")
	}
	if strings.HasPrefix(l.text, "|") {
		var cells []string
		for cell := range strings.SplitSeq(l.text, "|") {
			cell = strings.TrimSpace(cell)
			if cell != "" && (cells != nil || strings.Trim(cell, "0123456789") != "") {
				cells = append(cells, cell)
			}
		}
		l.bullet, l.text = '|', strings.Join(cells, ": ")
	} else if mark := bulletMark.FindString(head(l.text, 16)); mark != "" {
		l.bullet, l.text = '-', l.text[len(mark):]
		if mark[0] == '+' || mark[0] == '*' {
			l.bullet = mark[0]
		} else if mark[0] >= '0' && mark[0] <= '9' {
			l.bullet = '1'
		}
	}
	l.text = strings.TrimLeftFunc(l.text, func(r rune) bool { return r == ' ' || emoji(r) })
}

// quoting follows the blocks in which a judge shows what is not its answer.
type quoting struct {
	fence  string
	closer string
	diff   bool
}

var asides = [][2]string{{"<!--", "-->"}, {"<think", "</think"}, {"<blockquote", "</blockquote"}, {"<pre>", "</pre>"}}

// covers must see each line once, in order.
func (q *quoting) covers(l line) bool {
	fence, info := cutFence(l.text)
	switch {
	case q.fence != "":
		if strings.HasPrefix(fence, q.fence) && info == "" && l.bullet == 0 {
			q.fence = ""
		}
		return true
	case q.closer != "":
		if strings.Contains(l.raw, q.closer) {
			q.closer = ""
		}
		return true
	case fence != "":
		q.fence, q.diff = fence, false
		return true
	}
	for _, aside := range asides {
		if strings.HasPrefix(l.text, aside[0]) {
			q.closer = aside[1]
			return q.covers(l)
		}
	}
	listAgain := l.afterGap && l.bullet == '-'
	q.diff = q.diff && !listAgain && diffLine.MatchString(head(l.raw, 16)) || diffStart.MatchString(head(l.raw, 16))
	return q.diff || strings.HasPrefix(l.text, ">")
}
