package workspace

import (
	"cmp"
	"context"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// guard confines a gate, or a command that runs like one: it sets the command's environment and its limits on files
// and the network. The command may also write the folder reports, unless that is "".
func (pool *Pool) guard(ctx context.Context, party Party, command *proc.Command, reports string) (*confine.Policy, error) {
	terms, err := pool.TermsFor(ctx, party)
	if err != nil {
		return nil, err
	}
	if reports != "" {
		terms.Policy = terms.Policy.Allow(reports)
	}
	command.Env, command.Guard = terms.Env, terms.Policy
	return terms.Policy, nil
}

// SayDenied tells the user of a write that may have failed only because of confinement.
func (pool *Pool) SayDenied(job journal.JobID, who, denial string) error {
	return pool.log.Say(journal.Warned, job, "%s said %q; %s", who, sanitize.Line(denial, 200), confine.HintFor(denial))
}

// childEnv is the environment of a member, a gate or a setup command in dir.
func (pool *Pool) childEnv(job journal.JobID, dir string) []string {
	env := confine.WithPnpmStore(backend.WithoutHost(git.CleanEnv(pool.world.Env)), pool.start.Project)
	env = confine.WithOwnVirtualenv(env)
	return proc.Setenv(env, "PWD="+dir, "TEAM_RUN="+pool.start.Run, "TEAM_SUBTASK="+cmp.Or(job.Squad(), job.Subtask()))
}

// NoRepros says why this run cannot run a judge's script, or "" when it can.
func (pool *Pool) NoRepros() string {
	policy := pool.Policy()
	switch rules := pool.team.Rules; {
	case !rules.Repros:
		return "rules.repros is false"
	case rules.Confine == roster.ConfineOff:
		return "rules.confine is off"
	case confine.Available() != nil:
		return "this machine cannot confine it"
	case rules.Confine == roster.ConfineRequire && confine.CanLimitConnections() != nil:
		return "this machine cannot keep it from the network"
	case policy.Exposed(pool.world.Env) != "":
		return "rules.writable opens too much to confine it"
	}
	return ""
}
