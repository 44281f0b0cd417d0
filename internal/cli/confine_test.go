package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"agent-team/internal/confine"
	"agent-team/internal/testkit"
)

// holds answers a scenario's [confinement], [hostlist] and [exhaustive].
func holds(condition string) (bool, error) {
	if condition == "exhaustive" {
		return testkit.IsExhaustive, nil
	}
	if condition == "hostlist" {
		return confine.Available() == nil && confine.CanLimitConnections() == nil, nil
	}
	if condition != "confinement" {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	return confine.Available() == nil, nil
}

// confined NAME... gives those scripted members a writable list, with nothing but what member.sh records in.
func confined(ts *testscript.TestScript, _ bool, names []string) {
	work := ts.Getenv("WORK")
	for _, log := range []string{"calls", "channels"} {
		ts.Check(os.WriteFile(filepath.Join(work, log), nil, 0o644))
	}
	path := filepath.Join(ts.Getenv("AGENT_TEAM_HOME"), "team.json")
	roster := ts.ReadFile(path)
	for _, name := range names {
		start := fmt.Sprintf(`{"name": %q,`, name)
		roster = strings.Replace(roster, start, start+fmt.Sprintf(` "writable": ["%[1]s/calls", "%[1]s/channels", "%[1]s/briefs"],`, work), 1)
	}
	ts.Check(os.WriteFile(path, []byte(roster), 0o644))
}
