package channel

import (
	"encoding/json"
	"os"

	"agent-team/internal/home"
	"agent-team/internal/store"
)

// Exchange is a prompt and its reply.
type Exchange struct{ Prompt, Reply string }

// History returns the answered calls of the channel's latest conversation, from its transcript.
func History(h home.Dir, name string) ([]Exchange, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	file, err := os.Open(TranscriptPath(h, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var all []Exchange
	var session string
	_, err = store.Lines(file, func(line []byte) error {
		var e entry
		if torn := json.Unmarshal(line, &e) != nil; !torn && !e.IsError {
			if e.Session != session {
				all, session = nil, e.Session
			}
			all = append(all, Exchange{e.Prompt, e.Reply})
		}
		return nil
	})
	return all, err
}
