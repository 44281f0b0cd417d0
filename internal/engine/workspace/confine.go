package workspace

import (
	"cmp"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// Policy is what a gate and a member have in common. The worktree is for the caller to add.
func (pool *Pool) Policy() confine.Policy {
	rule := pool.team.Rules.Confine
	return confine.Policy{
		Writable:   pool.team.Rules.Writable,
		Protected:  []string{pool.start.Project, pool.repo.CommonDir, string(pool.world.Home), pool.log.Dir, pool.world.State, pool.start.Worktrees},
		Unenforced: rule == roster.ConfineOff || rule == roster.ConfineAuto && confine.Available() != nil,
	}
}

// guard readies a gate, or a command that runs as one, in the job's worktree.
func (pool *Pool) guard(job journal.JobID, command *proc.Command, reports string) (enforced bool, err error) {
	p := pool.Policy().WorkIn(command.Dir)
	if reports != "" {
		p = p.Allow(reports)
	}
	command.Guard = p
	command.Env, err = pool.GuardedEnv(job, command.Dir)
	return p.Enforced(), err
}

// GuardedEnv is childEnv for what a model chose to run, which may never push.
func (pool *Pool) GuardedEnv(job journal.JobID, dir string) ([]string, error) {
	const file = "nopush.gitconfig"
	// Each time, because git passes over a missing file without a word.
	err := pool.log.WriteFile(file, git.NoPushConfig)
	env := git.WithReadOnlyLFS(pool.start.Project, pool.childEnv(job, dir))
	return pool.repo.NoPush(env, pool.log.Path(file)), err
}

// SayDenied tells the user of a write that may have failed only because of confinement.
func (pool *Pool) SayDenied(job journal.JobID, who, denial string) error {
	return pool.log.Say(journal.Warned, job, "%s said %q; %s", who, sanitize.Line(denial, 200), confine.HintFor(denial))
}

// childEnv is the environment of a member, a gate or a setup command in dir.
func (pool *Pool) childEnv(job journal.JobID, dir string) []string {
	env := confine.WithPnpmStore(backend.WithoutHost(git.CleanEnv(pool.world.Env)), pool.start.Project)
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
	case policy.Exposed(pool.world.Env) != "":
		return "rules.writable opens too much to confine it"
	}
	return ""
}
