package askcli

import (
	"os"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/policy"
	"agent-team/internal/confine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/home"
	"agent-team/internal/roster"
)

// Limit puts a call under the rules: where no worker may run, how long its commands may take and,
// for --confine, what is writable besides.
func (o Options) Limit(req *backend.Request, h home.Dir, rules roster.Rules, writable []string) {
	user, _ := os.UserHomeDir() // without one there is none to keep a worker from
	req.NoWork = confine.NoWork{Home: user, Dirs: rules.NoWorkDirs}
	req.CommandTimeout = time.Duration(rules.GateTimeout)
	if o.Confine {
		req.Confine = policy.Of(rules, h, home.State()).Allow(writable...)
	}
	// Without --confine too, since an agent's own sandbox can keep a worker from the git data.
	if o.Confine || o.Work {
		req.Env = git.WithReadOnlyLFS(req.Dir, req.Env)
	}
}

// limitByHome is Limit under the home's roster, which a plain consult has no need to read.
func (o Options) limitByHome(req *backend.Request, h home.Dir) error {
	if !o.Work && !o.Confine {
		return nil
	}
	rules, err := roster.HomeRules(h)
	if err != nil {
		return fail.Usage("%w", err).Hint("--work and --confine need its rules; see: team roster check")
	}
	o.Limit(req, h, rules, nil)
	return nil
}
