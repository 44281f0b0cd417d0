package askcli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"agent-team/internal/agent/channel"
	"agent-team/internal/sanitize"
)

const eraseLine = "\r\x1b[K"

// progress is one line on a terminal that says what the agent is doing and for how long the call has run.
type progress struct {
	console Console
	fd      int
	started time.Time

	mu       sync.Mutex
	activity string
	timer    *time.Timer // nil once the line is gone for good
}

// showProgress hooks the line into call if stderr is a terminal. The function that it returns removes the line.
func (c Console) showProgress(call *channel.Call) (done func()) {
	fd, ok := terminal(c.Stderr)
	if !ok || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	p := &progress{console: c, fd: fd, started: time.Now(), activity: "thinking"}
	p.update(func() { p.timer = time.AfterFunc(time.Second, p.tick) })
	call.OnActivity = func(what string) { p.update(func() { p.activity = what }) }
	call.Notice = func(text string) { p.update(func() { c.Notice(text) }) }
	return func() {
		p.update(func() {
			p.timer.Stop()
			p.timer = nil
		})
	}
}

func (p *progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Reset(time.Second)
		p.draw()
	}
}

// update runs change on an empty line, and draws the line again.
func (p *progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprint(p.console.Stderr, eraseLine)
	change()
	if p.timer != nil {
		p.draw()
	}
}

func (p *progress) draw() {
	width, _, err := term.GetSize(p.fd)
	if err != nil || width <= 0 {
		width = 80
	}
	line := fmt.Sprintf("%s: %s %s", p.console.Program, time.Since(p.started).Truncate(time.Second), p.activity)
	// Wrapping is off while it is written: wide characters could spill onto a line that is never erased.
	fmt.Fprint(p.console.Stderr, eraseLine+"\x1b[?7l"+sanitize.Line(line, width-1)+"\x1b[?7h")
}
