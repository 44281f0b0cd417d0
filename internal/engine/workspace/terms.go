package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/agent"
	"agent-team/internal/confine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/secret"
)

// Party is somebody other than the owner whose commands are about to run: a member, a gate or a judge's script.
type Party struct {
	Job journal.JobID
	Dir string

	Member   *roster.Member // nil for a command, which may write Dir
	IsScript bool           // a judge wrote the command

	IsOwnersSetup bool // a setup command, on files that no member has changed
}

// Terms are what a party gets of the owner's machine. The policy withholds its share of Env as the command starts.
type Terms struct {
	Env    []string
	Policy *confine.Policy
}

// TermsFor is the one place that decides a party's environment and its policy.
// A member's backend adds its CLI's own files and key, and a worker's directory.
func (pool *Pool) TermsFor(ctx context.Context, party Party) (Terms, error) {
	// Each time, because git passes over a missing file without a word.
	const noPush = "nopush.gitconfig"
	if err := pool.log.WriteFile(noPush, git.NoPushConfig); err != nil {
		return Terms{}, err
	}
	env := git.WithReadOnlyLFS(pool.start.Project, pool.childEnv(party.Job, party.Dir))
	envFiles, err := pool.ownersEnvFiles(ctx)
	if err != nil {
		return Terms{}, err
	}
	policy := pool.Policy().WorkIn(party.Dir)
	if party.Member != nil {
		policy = pool.PolicyOf(*party.Member)
	}
	policy.Network, policy.Refused = pool.networkOf(ctx, party), new(confine.Refusals)
	return Terms{Env: pool.repo.NoPush(env, pool.log.Path(noPush)), Policy: policy.Hide(envFiles...)}, nil
}

// Policy is what all parties have in common.
func (pool *Pool) Policy() confine.Policy {
	policy := agent.Policy(pool.team, pool.world.Home, pool.world.State)
	policy.Checkout = pool.start.Project
	policy.Protected = append([]string{pool.start.Project, pool.repo.CommonDir, pool.log.Dir, pool.start.Worktrees}, policy.Protected...)
	rule := pool.team.Rules.Confine
	policy.Unenforced = rule == roster.ConfineOff || rule == roster.ConfineAuto && confine.Available() != nil
	policy.KeepsSecrets = rule != roster.ConfineOff
	return *policy.Show(pool.log.Dir, pool.start.Worktrees)
}

// PolicyOf is Policy with what the member's own entry says.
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

// envFiles is what ownersEnvFiles has found.
type envFiles struct {
	sync.Mutex
	listed bool
	paths  []string
}

// ownersEnvFiles lists the ignored .env files of the owner's checkout, as they were when it was first asked.
func (pool *Pool) ownersEnvFiles(ctx context.Context) ([]string, error) {
	pool.envFiles.Lock()
	defer pool.envFiles.Unlock()
	if pool.envFiles.listed || !pool.Policy().KeepsSecrets {
		return pool.envFiles.paths, nil
	}
	names, err := pool.repo.IgnoredNames(ctx)
	if err != nil {
		return nil, err
	}
	isFolder := func(name string) bool { return strings.HasSuffix(name, "/") } // a virtualenv may be called .env
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return isFolder(name) || !secret.IsEnvFile(name) }) {
		pool.envFiles.paths = append(pool.envFiles.paths, filepath.Join(pool.start.Project, name))
	}
	pool.envFiles.listed = true
	return pool.envFiles.paths, nil
}
