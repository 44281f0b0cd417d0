package external

import (
	"strconv"
	"strings"
	"unicode"

	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// screen plays a terminal's output far enough to know which text was left standing.
// Unlike on a real one, writing ends the line there: a spinner that is overwritten by something shorter leaves nothing.
type screen struct {
	lines       []string
	line        []rune // lines[row], while the cursor is on it
	row, column int
	saved       struct{ row, column int }
}

// onScreen returns the plain text that output leaves on a terminal, with what has scrolled off.
func onScreen(output string) string {
	s, keys := screen{lines: []string{""}}, strings.NewReader(output)
	for r, _, err := keys.ReadRune(); err == nil; r, _, err = keys.ReadRune() {
		switch {
		case r == '\x1b':
			s.escape(keys)
		case r == '\n':
			s.move(s.row+1, 0)
		case r == '\r':
			s.column = 0
		case r == '\b':
			s.column = max(s.column-1, 0)
			s.cut()
		case r == '\t' || !unicode.IsControl(r):
			s.cut()
			for len(s.line) < s.column {
				s.line = append(s.line, ' ')
			}
			s.line, s.column = append(s.line, r), s.column+1
		}
	}
	s.lines[s.row] = string(s.line)
	for len(s.lines) > 0 && strings.TrimSpace(s.lines[0]) == "" {
		s.lines = s.lines[1:]
	}
	return strings.TrimRightFunc(sanitize.Text(strings.Join(s.lines, "\n")), unicode.IsSpace)
}

// cut erases from the cursor to the end of the line.
func (s *screen) cut() { s.line = s.line[:min(s.column, len(s.line))] }

// top is the first row that has not scrolled off.
func (s *screen) top() int { return max(len(s.lines)-proc.TerminalRows, 0) }

func (s *screen) move(row, column int) {
	s.column = min(max(column, 0), proc.TerminalColumns)
	if row = max(row, s.top()); row == s.row {
		return
	}
	s.lines[s.row] = string(s.line)
	for len(s.lines) <= row {
		s.lines = append(s.lines, "")
	}
	s.row, s.line = row, []rune(s.lines[row])
}

// escape plays the sequence that follows an ESC.
func (s *screen) escape(keys *strings.Reader) {
	switch _, kind := until(keys, func(b byte) bool { return b >= '0' }); kind {
	case '[':
		s.control(until(keys, func(b byte) bool { return b >= '@' }))
	case ']', 'P', 'X', '^', '_': // a title, a link's address or the like, which ends in BEL or in ESC \
		if _, end := until(keys, func(b byte) bool { return b == '\a' || b == '\x1b' }); end == '\x1b' {
			s.escape(keys)
		}
	case '7':
		s.control("", 's')
	case '8':
		s.control("", 'u')
	case 'M':
		s.control("", 'A')
	}
}

// control plays a sequence that moves the cursor or erases. All others only change how text looks.
func (s *screen) control(parameters string, command byte) {
	if strings.ContainsAny(parameters, "<=>?") { // a terminal's private modes
		return
	}
	first, second, _ := strings.Cut(parameters, ";")
	n, _ := strconv.Atoi(first)
	m, _ := strconv.Atoi(second)
	rows, columns := min(max(n, 1), proc.TerminalRows), min(max(n, 1), proc.TerminalColumns)
	bottom := s.top() + proc.TerminalRows - 1
	switch command {
	case 'A':
		s.move(s.row-rows, s.column)
	case 'B':
		s.move(min(s.row+rows, bottom), s.column)
	case 'C':
		s.move(s.row, s.column+columns)
	case 'D':
		s.move(s.row, s.column-columns)
	case 'E':
		s.move(min(s.row+rows, bottom), 0)
	case 'F':
		s.move(s.row-rows, 0)
	case 'G':
		s.move(s.row, columns-1)
	case 'H', 'f':
		s.move(s.top()+rows-1, m-1)
	case 's':
		s.saved.row, s.saved.column = s.row, s.column
	case 'u':
		s.move(s.saved.row, s.saved.column)
	case 'K':
		if s.cut(); n > 0 {
			s.line = nil
		}
	case 'J':
		if s.cut(); n == 0 {
			clear(s.lines[s.row+1:])
		} else if n == 2 {
			s.line = nil
			clear(s.lines[s.top():])
		}
	}
}

// until reads up to a byte for which last is true. It returns what came before, and that byte or 0.
func until(keys *strings.Reader, last func(byte) bool) (string, byte) {
	var before []byte
	for {
		b, err := keys.ReadByte()
		if err != nil || last(b) {
			return string(before), b
		}
		before = append(before, b)
	}
}
