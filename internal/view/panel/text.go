package panel

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"agent-team/internal/sanitize"
)

// style is the parameter of an SGR sequence.
type style string

const (
	normal style = ""
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// span is text in one style, padded to a column's width if it has one.
type span struct {
	text  string
	style style
	width int
}

// line joins spans into at most columns cells. Nothing in their text can act on a terminal.
func line(columns int, colour bool, spans ...span) string {
	const gap = "  "
	var out strings.Builder
	for _, s := range spans {
		room := columns
		if s.width > 0 {
			room = min(room, s.width)
		}
		text := clip(sanitize.Line(s.text, 1000), room)
		if text == "" && s.width == 0 {
			continue
		}
		padding := strings.Repeat(" ", max(0, s.width-cells(text))) + gap
		columns -= cells(text) + len(padding)
		if colour && s.style != normal && text != "" {
			text = "\x1b[" + string(s.style) + "m" + text + "\x1b[m"
		}
		out.WriteString(text + padding)
	}
	return strings.TrimRight(out.String(), " ")
}

// clip cuts text to a number of cells, and marks the cut.
func clip(text string, room int) string {
	if cells(text) <= room {
		return text
	}
	if room <= 0 {
		return ""
	}
	for i, r := range text {
		if room -= runeCells(r); room < 1 {
			return text[:i] + "…"
		}
	}
	return text
}

func cells(text string) (n int) {
	for _, r := range text {
		n += runeCells(r)
	}
	return n
}

// runeCells errs on the wide side, as for joined emoji, which terminals do not agree on.
func runeCells(r rune) int {
	const asEmoji = '\ufe0f' // widens the symbol before it
	switch kind := width.LookupRune(r).Kind(); {
	case r != asEmoji && unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	default:
		return 1
	}
}

func clock(d time.Duration) string {
	s := max(0, int(d.Seconds()))
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}
