package backend

import (
	"bytes"
	"os"
	"time"

	"agent-team/internal/proc"
)

// Stop ends the agent at once. The Reader's End says why.
func (p *Progress) Stop() { p.Settled, p.Linger = true, time.Nanosecond }

// prepare creates what the launch needs on disk, lets req write there, and returns the arguments that name it.
// The function that removes it is returned beside an error too.
func (l *Launch) prepare(req *Request) (args []string, remove func(), err error) {
	args, removeFiles, err := writeFiles(l.Files)
	if err != nil || l.Scratch == nil {
		return args, removeFiles, err
	}
	dir, err := os.MkdirTemp("", "team-") // short, because programs put sockets in it
	if err != nil {
		return nil, removeFiles, err
	}
	if req.Confine != nil {
		req.Confine = req.Confine.Allow(dir)
	}
	more, env, err := l.Scratch(dir)
	l.Env = append(l.Env, env...)
	return append(args, more...), func() {
		removeFiles()
		_ = os.RemoveAll(dir)
	}, err
}

// classify shows Classify no status of an agent that we ended, since that says nothing of the cause.
func (l *Launch) classify(failure *Error, code int, cutShort bool) *Error {
	if l.Classify != nil && !cutShort {
		l.Classify(code, failure)
	}
	return failure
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
