package fail

import (
	"fmt"
	"reflect"
	"testing"
)

func TestAnActionSpellsItsCommand(t *testing.T) {
	for want, action := range map[string]Action{
		"resume R":                          Resume.On("R"),
		"resume R --budget USD":             Resume.On("R").Asking(ForBudget),
		"resume R --max-calls N":            Resume.On("R").Asking(ForCalls),
		"resume R --max-time DURATION":      Resume.On("R").Asking(ForTime),
		"retry R api --note TEXT":           {Verb: Retry, Run: "R", Subtask: "api", Asks: ForText},
		"retry R api --mine":                {Verb: Mine, Run: "R", Subtask: "api"},
		"accept R api --reason TEXT":        {Verb: Accept, Run: "R", Subtask: "api", Asks: ForText},
		"replan R TEXT":                     Replan.On("R").Asking(ForText),
		"run --after R TASK":                Follow.On("R").Asking(ForText),
		`run --after R "mend it"`:           {Verb: Follow, Run: "R", Task: "mend it"},
		"apply --partial R":                 Partial.On("R"),
		"apply --reconcile R":               Reconcile.On("R"),
		"apply R --branch NAME":             Branch.On("R").Asking(ForBranch),
		"apply R --branch fix [-m MESSAGE]": Action{Verb: Branch, Run: "R", Branch: "fix"}.Optionally("[-m MESSAGE]"),
		"pr R --draft":                      Draft.On("R"),
		"pr R --branch NAME":                Pull.On("R").Asking(ForBranch),
	} {
		got := action.Hint("do %s", "this")
		if got.Text != "do this: team "+want || got.Action.Label != "do this" {
			t.Errorf("got %+v, want the command %q", got, want)
		}
	}
}

func TestActionsSurviveWrappingAndStoring(t *testing.T) {
	err := fmt.Errorf("step: %w", Usage("no").Hint("think").Offer(Undo.On("R"), "or"))
	want := []Hint{{Text: "think"}, {Text: "or: team undo R", Action: Action{Verb: Undo, Label: "or", Run: "R"}}}
	if got := Join(Split(HintsOf(err))); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
