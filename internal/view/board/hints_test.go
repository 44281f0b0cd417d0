package board

import "testing"

func TestReadHint(t *testing.T) {
	for text, want := range map[string]hint{
		"try again: team retry R api [--member NAME] [--note TEXT]":   {Text: "try again", Action: "retry", Subtask: "api"},
		"mend it in `team path R api`, then: team retry R api --mine": {Text: "mend it in `team path R api`, then", Action: "mine", Subtask: "api"},
		"overrule the verifier: team accept R api --reason TEXT":      {Text: "overrule the verifier", Action: "accept", Subtask: "api", Asks: "text"},
		"to allow more, in all: team resume R --budget USD":           {Text: "to allow more, in all", Action: "resume", Asks: "budget"},
		"take what passed: team apply --partial R":                    {Text: "take what passed", Action: "partial"},
		"or take that out with team undo Q, then: team apply R":       {Text: "or take that out with team undo Q, then", Action: "apply"},
		"another run's: team undo Q":                                  {Text: "another run's: team undo Q"},
		"commit it where you are: team apply --commit R":              {Text: "commit it where you are: team apply --commit R"},
	} {
		if got := readHint(text, "R"); got != want {
			t.Errorf("readHint(%q) = %+v, want %+v", text, got, want)
		}
	}
}
