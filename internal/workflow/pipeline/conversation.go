package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/agent/channel"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// maxConversation is more than a model can take in, even from files.
const maxConversation = 4 << 20

// utterance is a question, or with a speaker an answer.
type utterance struct{ Speaker, Text string }

// Conversation returns what was said in a run or on a channel. It travels as text,
// because a CLI ties its own conversation to one member and one directory.
func Conversation(h home.Dir, source string) (string, error) {
	said, err := fromRun(h, source)
	if err == nil && len(said) == 0 {
		said, err = fromChannel(h, source)
	}
	if err != nil {
		return "", err
	}
	if len(said) == 0 {
		return "", fail.Usage("no run or channel called %q has a conversation", source).
			Hint("list them: team runs, claude-ask --channels")
	}
	text, err := render.Text("conversation", said)
	if len(text) > maxConversation {
		return "", fail.Usage("the conversation of %s is larger than the limit of %d MB", source, maxConversation>>20)
	}
	return text, err
}

// fromRun reads a run's task and replies, or the briefs and replies of one of its channels, whose names begin with the run's.
func fromRun(h home.Dir, source string) ([]utterance, error) {
	id, _, oneChannel := strings.Cut(source, ".")
	dir, notRun := history.Find(h, id)
	if notRun != nil {
		return nil, nil //nolint:nilerr // it may be a channel's name
	}
	reader, err := engine.Read(dir)
	if err != nil {
		return nil, err
	}
	var said []utterance
	if !oneChannel {
		said = append(said, utterance{Text: reader.Start.Task})
	}
	for _, e := range reader.Events {
		if e.Type != journal.CallFinished || e.Job == journal.Remembering || oneChannel && e.Call.Channel != source {
			continue
		}
		if oneChannel {
			brief, err := os.ReadFile(filepath.Join(dir, e.Call.Brief))
			if err != nil {
				return nil, err
			}
			said = append(said, utterance{Text: string(brief)})
		}
		said = append(said, utterance{e.Job.String() + " (" + e.Call.Member + ")", e.Call.Reply})
	}
	return said, nil
}

func fromChannel(h home.Dir, name string) ([]utterance, error) {
	exchanges, err := channel.History(h, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fail.Usage("%w", err)
	}
	var said []utterance
	for _, x := range exchanges {
		said = append(said, utterance{Text: x.Prompt}, utterance{name, x.Reply})
	}
	return said, nil
}
