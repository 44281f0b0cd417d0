package fail

import (
	"errors"
	"fmt"
	"slices"
)

// Hint is a way forward. Its text is for people, and programs act only on its action.
type Hint struct {
	Text   string
	Action Action // zero when only a person can follow the hint
}

// HintsOf returns the hints of every Error in err's chain, outermost first.
func HintsOf(err error) []Hint {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	return slices.Concat(e.Hints, HintsOf(e.Err))
}

// Hints returns the text of each of HintsOf.
func Hints(err error) []string { return Texts(HintsOf(err)) }

// Plain returns a hint that has no action.
func Plain(format string, args ...any) Hint { return Hint{Text: fmt.Sprintf(format, args...)} }

// Texts returns the text of each hint.
func Texts(hints []Hint) (texts []string) {
	for _, h := range hints {
		texts = append(texts, h.Text)
	}
	return texts
}

// Split returns hints as they are stored: their texts, and in a second list the action of each.
// A release that knows no actions can still read the texts.
func Split(hints []Hint) (texts []string, actions []Action) {
	for _, h := range hints {
		actions = append(actions, h.Action)
	}
	return Texts(hints), actions
}

// Join reverses Split. A text that was stored without an action has none.
func Join(texts []string, actions []Action) []Hint {
	hints := make([]Hint, len(texts))
	for i, text := range texts {
		hints[i].Text = text
		if i < len(actions) {
			hints[i].Action = actions[i]
		}
	}
	return hints
}
