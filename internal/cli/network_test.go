package cli

import (
	"github.com/rogpeppe/go-internal/testscript"

	"agent-team/internal/testkit"
)

// faraway VARIABLE... sets each to the address of a web server that stands for another host.
func faraway(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		ts.Setenv(name, testkit.Faraway(scenarioOf(ts), nil))
	}
}
