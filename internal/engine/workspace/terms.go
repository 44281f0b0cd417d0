package workspace

import (
	"context"
	"path/filepath"
	"sync"

	"agent-team/internal/agent"
	"agent-team/internal/confine"
	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// Party is whoever is about to run commands on the user's machine: a member, a gate or a judge's script.
type Party struct {
	Job journal.JobID
	Dir string

	// Member is nil for a gate, a setup command or a script. Those may write Dir.
	Member   *roster.Member
	IsScript bool // a judge wrote the command

	// IsOwnersSetup marks a setup command that runs on files which no member has changed.
	IsOwnersSetup bool
}

// Terms are the environment and the confinement with which a Party runs. Env may still contain secrets: Policy
// removes them as the command starts.
type Terms struct {
	Env    []string
	Policy *confine.Policy
}

// TermsFor is the one place that decides a party's environment and confinement. For a member, its backend later
// adds access to the CLI's own files and key, and to the worktree if the member is a worker.
func (pool *Pool) TermsFor(ctx context.Context, party Party) (Terms, error) {
	// The file that blocks git push is written each time, because git would silently ignore it if it had been
	// deleted.
	const noPush = "nopush.gitconfig"
	if err := pool.log.WriteFile(noPush, git.NoPushConfig); err != nil {
		return Terms{}, err
	}
	env := git.WithReadOnlyLFS(pool.start.Project, pool.childEnv(party.Job, party.Dir))
	secretFiles, err := pool.ownersSecretFiles(ctx)
	if err != nil {
		return Terms{}, err
	}
	policy := pool.Policy().WorkIn(party.Dir)
	if party.Member != nil {
		policy = pool.PolicyOf(*party.Member)
	}
	policy.Network, policy.Refused = pool.networkOf(ctx, party), new(confine.Refusals)
	return Terms{Env: pool.repo.NoPush(env, pool.log.Path(noPush)), Policy: policy.Hide(secretFiles...)}, nil
}

// Policy returns the confinement that members, gates and scripts all start from.
func (pool *Pool) Policy() confine.Policy {
	policy := agent.Policy(pool.team, pool.world.Home, pool.world.State)
	policy.Checkout = pool.start.Project
	policy.Protected = append([]string{pool.start.Project, pool.repo.CommonDir, pool.log.Dir, pool.start.Worktrees}, policy.Protected...)
	rule := pool.team.Rules.Confine
	policy.Unenforced = rule == roster.ConfineOff || rule == roster.ConfineAuto && confine.Available() != nil
	policy.KeepsSecrets = rule != roster.ConfineOff
	return *policy.Show(pool.log.Dir, pool.start.Worktrees)
}

// PolicyOf returns Policy, adjusted by the member's own settings in the roster.
func (pool *Pool) PolicyOf(m roster.Member) *confine.Policy {
	p := pool.Policy().Allow(m.Writable...)
	switch {
	case agent.OwnSandbox(m):
		p.Unenforced = pool.team.Rules.Confine == roster.ConfineOff
	case !m.Confinable():
		p.Unenforced, p.KeepsSecrets = true, false
	}
	return p
}

// secretFiles caches the list that ownersSecretFiles returns.
type secretFiles struct {
	sync.Mutex
	listed bool
	paths  []string
}

// ownersSecretFiles lists the engine.SecretFiles of the user's directory. The list is made once, on the first call.
func (pool *Pool) ownersSecretFiles(ctx context.Context) ([]string, error) {
	pool.secretFiles.Lock()
	defer pool.secretFiles.Unlock()
	if pool.secretFiles.listed || !pool.Policy().KeepsSecrets {
		return pool.secretFiles.paths, nil
	}
	names, err := engine.SecretFiles(ctx, pool.repo)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		pool.secretFiles.paths = append(pool.secretFiles.paths, filepath.Join(pool.start.Project, name))
	}
	pool.secretFiles.listed = true
	return pool.secretFiles.paths, nil
}
