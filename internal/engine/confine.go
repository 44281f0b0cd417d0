package engine

import (
	"errors"

	"agent-team/internal/agent"
	"agent-team/internal/confine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
)

// policy is what a gate and a member have in common. The worktree is for the caller to add.
func (r *Run) policy() confine.Policy {
	rule := r.Roster.Rules.Confine
	return confine.Policy{
		Writable:   r.Roster.Rules.Writable,
		Protected:  []string{r.Project, r.Repo.CommonDir, string(r.world.Home), r.Dir, r.world.State, r.Worktrees},
		Unenforced: rule == roster.ConfineOff || rule == roster.ConfineAuto && confine.Available() != nil,
	}
}

// memberPolicy is policy for the member. Its backend adds the CLI's own files and a worker's directory.
func (r *Run) memberPolicy(m roster.Member) *confine.Policy {
	p := r.policy().Allow(m.Writable...)
	switch {
	case agent.OwnSandbox(m):
		p.Unenforced = r.Roster.Rules.Confine == roster.ConfineOff
	case !m.Confinable():
		p.Unenforced = true
	}
	return p
}

// confines reports whether the system keeps the call from the user's files, the home and other worktrees.
// It does not where writable gives one of those away, or where the host session takes the call.
func (r *Run) confines(m roster.Member, call journal.Call) bool {
	p := r.memberPolicy(m)
	return call.Request == nil && p.Enforced() && p.Exposed(agent.Env(m, r.world.Env)) == ""
}

// guard readies a gate, or a command that runs as one, in the job's worktree.
func (r *Run) guard(job journal.JobID, command *proc.Command) (enforced bool, err error) {
	p := r.policy().WorkIn(command.Dir)
	command.Guard = p
	command.Env, err = r.guardedEnv(job, command.Dir)
	return p.Enforced(), err
}

// guardedEnv is childEnv for what a model chose to run, which may never push.
func (r *Run) guardedEnv(job journal.JobID, dir string) ([]string, error) {
	const file = "nopush.gitconfig"
	// Each time, because git passes over a missing file without a word.
	err := r.WriteFile(file, git.NoPushConfig)
	env := git.WithReadOnlyLFS(r.Project, r.childEnv(job, dir))
	return r.Repo.NoPush(env, r.Path(file)), err
}

// sayDenied tells the user of a write that may have failed only because of confinement.
func (r *Run) sayDenied(job journal.JobID, who, denial string) error {
	return r.Say(journal.Warned, job, "%s said %q; %s", who, plain.Line(denial, 200), confine.Hint)
}

// admit refuses a run, before any call, that the rules do not allow here.
func admit(rules roster.Rules, project string, env []string) error {
	if err := (confine.NoWork{Home: proc.Getenv(env, "HOME"), Dirs: rules.NoWorkDirs}).Check(project); err != nil {
		return fail.Usage("%w", err).Hint("start the run in another project")
	}
	if rules.Confine != roster.ConfineRequire {
		return nil
	}
	if err := confine.Available(); err != nil {
		return fail.Usage("rules.confine is require, and %w", err).Hint(`to go on without confinement, set it to "auto"`)
	}
	return nil
}

// warnOfGaps says, once for the run, where confinement is less than the rules suggest.
func (r *Run) warnOfGaps() error {
	if r.Roster.Rules.Confine == roster.ConfineOff {
		return nil
	}
	if err := confine.Available(); err != nil {
		return r.Say(journal.Warned, "", "members and gates are not confined: %v", err)
	}
	shared := r.policy()
	if path := shared.Exposed(r.world.Env); path != "" {
		return r.Say(journal.Warned, "", "rules.writable opens %s to members and gates, so no call counts as confined", path)
	}
	var errs []error
	for _, m := range r.Roster.Members {
		if path := shared.Allow(m.Writable...).Exposed(agent.Env(m, r.world.Env)); path != "" && m.IsEnabled() {
			errs = append(errs, r.Say(journal.Warned, "", "the writable of %s opens %s, so its calls do not count as confined", m.Name, path))
		}
	}
	return errors.Join(errs...)
}
