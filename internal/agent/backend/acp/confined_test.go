package acp_test

import (
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/testkit"
)

func TestAnyAgentMayBeConsultedWhenConfined(t *testing.T) {
	testkit.NeedConfinement(t)
	f := scripted(t, "unknown", `dir=$PWD; cd "$TMPDIR"; begin; if echo >"$dir/made"; then say wrote; else say denied; fi; stop`)
	f.Mode, f.Confine = backend.Consult, &confine.Policy{Unenforced: true}
	f.expect(backend.Refused, "cannot be consulted")
	f.Confine = &confine.Policy{}
	f.expect("", "denied")
}
