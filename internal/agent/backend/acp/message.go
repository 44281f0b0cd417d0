package acp

import (
	"strings"

	"agent-team/internal/agent/backend"
)

// voice says whose words a chunk holds.
type voice int

const (
	ofTheModel voice = iota
	ofANotice        // the agent's, unless the model is in the middle of a message
	ofARetry         // the agent's: the model will start its message again
	ofAnError        // the agent's, if nothing follows it
)

// message gathers the agent's last message from its chunks. A tool call ends one message, and the next replaces it.
type message struct {
	text      []byte
	size      int  // of the whole message, of which text holds no more than a reply may have
	ended     bool // a tool call came after it
	retracted bool
	problem   string // the latest chunk, if it reads as an error of the agent's
}

// take adds a chunk, unless it is the agent's own.
func (m *message) take(chunk string, whose voice) {
	switch {
	case whose == ofARetry:
		*m = message{}
	case whose == ofANotice && (m.size == 0 || m.ended):
	case whose == ofAnError:
		m.add(chunk)
		m.problem = chunk
	case chunk != "":
		m.add(chunk)
		m.problem = ""
	}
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
	case m.problem != "":
		return "", &rpcError{message: strings.TrimPrefix(m.problem, "Error: ")}
	case m.retracted:
		return "", backend.Errorf(backend.Failed, "%s gave no reply after a tool call that was refused or failed", name)
	case m.size > backend.MaxReply:
		return "", backend.Errorf(backend.Failed, "the reply of %s is %d bytes, and the limit is %d", name, m.size, backend.MaxReply)
	}
	text := string(m.text)
	return text, backend.CheckReply(name, text)
}
