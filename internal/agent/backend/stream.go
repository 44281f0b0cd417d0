package backend

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"agent-team/internal/proc"
)

const (
	// MaxEvent is the longest line of an agent. It leaves room for a reply of MaxReply with its JSON escapes.
	MaxEvent = 4 * MaxReply
	// Linger is how long an agent may take to exit once its result is in.
	Linger = 3 * time.Second
)

// Reader follows the events of one call.
type Reader interface {
	// Event takes one line of stdout, which may be anything and is valid only during the call.
	Event(line []byte, progress *Progress)
	// End returns the failure that the events or stderr showed, or nil.
	End(stderr string) *Error
}

// Progress is what a Reader has learnt so far.
type Progress struct {
	Reply
	Activity []string // tool uses that are not reported yet
	Settled  bool     // the result is in, and no further turn has begun
	WantExit int      // the status with which the agent exits after this reply; nearly always 0

	Linger time.Duration // how long the agent has to exit once Settled, if not the usual time
}

// Stop ends the agent at once. The Reader's End says why.
func (p *Progress) Stop() { p.Settled, p.Linger = true, time.Nanosecond }

// stream is an agent's stdout. It hands each line to the Reader and keeps none,
// so memory does not grow with the length of a call.
type stream struct {
	req      Request
	reader   Reader
	progress Progress
	line     []byte
	skipping bool // the current line is over MaxEvent
	skipped  bool
	spoke    bool // it has printed an event, so it took its flags
	end      func()
	timer    *time.Timer // calls end; runs while the result is in
}

func newStream(req Request, reader Reader, end func()) *stream {
	return &stream{req: req, reader: reader, end: end, progress: Progress{Reply: Reply{Session: req.Session}}}
}

// begin reports the conversation, when its id was chosen before the agent starts.
func (s *stream) begin(session string) {
	if session == "" {
		return
	}
	if s.progress.Session = session; s.req.OnSession != nil {
		s.req.OnSession(session)
	}
}

func (s *stream) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if len(s.line)+len(part) > MaxEvent {
			s.line, s.skipping, s.skipped = nil, true, true
		}
		if !s.skipping {
			s.line = append(s.line, part...)
		}
		if part[len(part)-1] == '\n' {
			s.deliver()
		}
	}
	return len(p), nil
}

func (s *stream) deliver() {
	session, settled := s.progress.Session, s.progress.Settled
	if len(s.line) > 0 {
		s.spoke = s.spoke || s.line[0] == '{'
		s.reader.Event(s.line, &s.progress)
	}
	s.line, s.skipping = s.line[:0], false

	if s.progress.Session != session && s.req.OnSession != nil {
		s.req.OnSession(s.progress.Session)
	}
	if s.req.OnActivity != nil {
		for _, what := range s.progress.Activity {
			s.req.OnActivity(what)
		}
	}
	s.progress.Activity = nil
	switch {
	case s.progress.Settled && !settled:
		s.timer = time.AfterFunc(cmp.Or(s.progress.Linger, Linger), s.end)
	case settled && !s.progress.Settled:
		s.timer.Stop()
	}
}

// finish takes a last line that has no newline, and returns all that was learnt.
func (s *stream) finish() Progress {
	s.deliver()
	if s.timer != nil {
		s.timer.Stop()
	}
	return s.progress
}

// problem explains a failure of which the agent said nothing.
func (s *stream) problem() string {
	switch {
	case s.progress.Settled:
		return ""
	case s.skipped:
		return fmt.Sprintf("it gave no result, and an event of over %d bytes was skipped", MaxEvent)
	default:
		return "it gave no result"
	}
}

// watchedTail is an agent's stderr. It shows the start of each line to giveUp, if there is one.
type watchedTail struct {
	proc.Tail
	giveUp func(line string) bool
	end    func()
	line   []byte
}

func (w *watchedTail) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), MaxStderr-len(w.line))]...)
		if part[len(part)-1] != '\n' {
			continue
		}
		if w.giveUp != nil && w.giveUp(string(bytes.TrimSpace(w.line))) {
			w.giveUp = nil
			w.end()
		}
		w.line = w.line[:0]
	}
	return w.Tail.Write(p)
}
