package board

import (
	"reflect"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/fail"
)

func TestOnlyAnActionMakesAButton(t *testing.T) {
	const text = `"hints":["to allow more: team resume r1 --max-calls N"]`
	for name, tt := range map[string]struct{ outcome, want string }{
		"a run of an earlier release": {text, `[["to allow more: team resume r1 --max-calls N","",""]]`},
		"any words at all": {
			`"hints":["ONE","TWO"],"actions":[{},{"verb":"resume","label":"more","run":"r1","asks":"budget"}]`,
			`[["ONE","",""],["more","resume","budget"]]`,
		},
	} {
		f := serve(t)
		ended := `{"seq":2,"type":"ended","outcome":{"status":"stopped",` + tt.outcome + "}}\n"
		f.write("runs/r1/journal.jsonl", started+ended)
		_, view := f.ask("api/runs/r1", "")
		if got := gjson.Get(view, "hints.#.[text,action,asks]").Raw; got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestExplain(t *testing.T) {
	got := Output{
		Stderr: "team: warning: W\nteam: hint: see: team apply R\n",
		Err:    fail.Usage("no").Offer(fail.Undo.On("Q"), "first"),
	}
	want := got
	want.Stderr += "team: error: no\nteam: hint: first: team undo Q\n"
	want.Exit, want.Message, want.Warnings = fail.WrongCall, "no", []string{"W"}
	want.Hints = []hint{{Text: "see: team apply R"}, {Text: "first", Action: fail.Undo, Run: "Q"}}
	got.explain()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
