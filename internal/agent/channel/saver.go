package channel

import (
	"agent-team/internal/agent/backend"
	"agent-team/internal/home"
)

// saver writes a channel's state in the background, so that no agent waits for the disk.
type saver struct {
	home    home.Dir
	state   State
	session string // as last saved
	total   backend.Usage
	pending chan error
}

// save records the conversation, unless there is none or that was done.
func (s *saver) save(session string, total backend.Usage) {
	if session == "" || session == s.session && total == s.total {
		return
	}
	_ = s.wait() // this write replaces that one
	s.session, s.total, s.pending = session, total, make(chan error, 1)
	s.state.Session, s.state.Total = session, nil
	if total != (backend.Usage{}) {
		s.state.Total = &total
	}
	go func() { s.pending <- s.state.save(s.home) }()
}

func (s *saver) wait() error {
	if s.pending == nil {
		return nil
	}
	return <-s.pending
}
