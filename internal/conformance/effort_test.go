package conformance

import (
	"testing"

	model "agent-team/internal/testkit/modelserver"
)

func TestEffortReachesTheModel(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.real(t, model.Steps(model.Say("ok")))
		u.setenv("CLAUDE_CODE_EFFORT_LEVEL=low")
		u.works(`"effort": "high", ` + w.invoke())
		if w.name == "gemini" {
			got := u.team("roster", "check")
			u.wantIn(got.stdout+got.stderr, "effort", "ignored")
			return
		}
		if got := u.team("ask", "maker", "hi"); got.code != 0 || u.last().Effort != "high" {
			t.Errorf("the model was asked for %q: %+v", u.last().Effort, got)
		}
	})
}

func TestWorkersCommandsHaveTheTimeOfAGate(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "acp"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := named(name).real(t, model.Steps(model.Say("ok")))
			u.writeHome(rosterFile, `{"rules": {"gate_timeout": "25m"}}`)
			u.wantIn(u.ask("-w", "hi").Body, "1500000") // each CLI tells the model its limit, in milliseconds
		})
	}
}
