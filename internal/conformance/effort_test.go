package conformance

import (
	"testing"

	model "agent-team/internal/testkit/modelserver"
)

func TestEffortAndTheTimeOfAGateReachTheCLI(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.real(t, model.Steps(model.Say("ok")))
		u.setenv("CLAUDE_CODE_EFFORT_LEVEL=low")
		u.writeHome(rosterFile, `{"members": [{"name": "maker", "effort": "high", `+w.invoke()+`}],
			"assignment": {"executor": "maker"}, "rules": {"gate_timeout": "25m"}}`)
		if w.name == "gemini" {
			got := u.team("roster", "check")
			u.wantIn(got.stdout+got.stderr, "effort", "ignored")
			return
		}
		if got := u.team("ask", "maker", "-w", "hi"); got.code != 0 || u.last().Effort != "high" {
			t.Errorf("the model was asked for %q: %+v", u.last().Effort, got)
		}
		if w.name == "claude" || w.name == "acp" {
			u.wantIn(u.last().Body, "1500000") // each tells the model its limit, in milliseconds
		}
	})
}
