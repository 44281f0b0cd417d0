package panel

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"agent-team/internal/proc"
	"agent-team/internal/runstate"
)

const (
	eraseBelow = "\r\x1b[J"
	// A terminal that finds a line wider than we do then cuts it, and the count of rows still holds.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// Screen is a stream of lines with the panel under it. Anywhere but on a capable terminal it is only the lines.
//
// The cursor rests on an empty row above the panel. Erasing from there down is right however
// the terminal has reflowed the rows since, and an echoed key lands where it spoils nothing.
type Screen struct {
	out    io.Writer
	tty    *os.File // nil when no panel can be drawn
	colour bool

	mu     sync.Mutex
	frame  []string
	canvas Canvas // that the frame was made for
	shown  string // what drew the panel that is on the terminal now
	hidden int
}

// NewScreen returns a screen on out, for a process with this environment.
func NewScreen(out io.Writer, env []string) *Screen {
	s := &Screen{out: out, colour: proc.Getenv(env, "NO_COLOR") == ""}
	kind := proc.Getenv(env, "TERM")
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && kind != "" && kind != "dumb" {
		s.tty = file
	}
	return s
}

// Draws reports whether the screen can have a panel.
func (s *Screen) Draws() bool { return s.tty != nil }

// Println adds a line to the stream.
func (s *Screen) Println(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paint(text + "\n")
}

// Show brings the panel up to date.
func (s *Screen) Show(state *runstate.State) {
	canvas := s.room()
	frame := Frame(state, time.Now(), canvas)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frame, s.canvas = frame, canvas
	s.paint("")
}

// Clear takes the panel away until the next Show.
func (s *Screen) Clear() { s.hide(0) }

// Hide takes the panel away, so that a prompt or an editor has the terminal, until the result is called.
func (s *Screen) Hide() (restore func()) {
	s.hide(1)
	return func() { s.hide(-1) }
}

func (s *Screen) hide(by int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hidden, s.frame = s.hidden+by, nil
	s.paint("")
}

// room leaves half of the terminal to the stream, and all of it to the shell while this is a background job.
func (s *Screen) room() Canvas {
	if s.tty == nil {
		return Canvas{}
	}
	fd := int(s.tty.Fd())
	columns, rows, err := term.GetSize(fd)
	if front, unknown := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err != nil || unknown == nil && front != unix.Getpgrp() {
		return Canvas{}
	}
	return Canvas{Columns: columns - 1, Rows: rows / 2, Colour: s.colour}
}

// paint writes text and then the panel, in one write so that nothing flickers.
func (s *Screen) paint(text string) {
	var panel string
	room := s.room()
	if s.hidden == 0 && len(s.frame) > 0 && room == s.canvas {
		panel = fmt.Sprintf("%s\n%s%s\r\x1b[%dA", wrapOff, strings.Join(s.frame, "\n"), wrapOn, len(s.frame))
	}
	if text == "" && panel == s.shown {
		return
	}
	if s.shown != "" && room != (Canvas{}) {
		text = eraseBelow + text
	}
	s.shown = panel
	fmt.Fprint(s.out, text+panel)
}
