package acp

import (
	"strings"

	"agent-team/internal/agent/backend"
)

// message gathers the agent's last message from its chunks. A tool call ends one message, and the next replaces it.
type message struct {
	text      []byte
	size      int  // of the whole message, of which text holds no more than a reply may have
	ended     bool // a tool call came after it
	retracted bool
}

func (m *message) add(chunk string) {
	if m.ended {
		if strings.TrimSpace(chunk) == "" {
			return
		}
		*m = message{text: m.text[:0]}
	}
	if m.size += len(chunk); m.size <= backend.MaxReply {
		m.text = append(m.text, chunk...)
	}
}

func (m *message) end() { m.ended = true }

// retract notes that a tool call was refused or failed. Agents may end the turn there as if
// all were well, and what they said on the way to that call is no reply.
func (m *message) retract() { m.retracted = m.ended }

func (m *message) final(name string) (string, error) {
	switch {
	case m.retracted:
		return "", backend.Errorf(backend.Failed, "%s gave no reply after a tool call that was refused or failed", name)
	case m.size > backend.MaxReply:
		return "", backend.Errorf(backend.Failed, "the reply of %s is %d bytes, and the limit is %d", name, m.size, backend.MaxReply)
	}
	text := string(m.text)
	return text, backend.CheckReply(name, text)
}
