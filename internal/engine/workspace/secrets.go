package workspace

import (
	"cmp"
	"context"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/secret"
)

// Secrets returns the run's secrets, after adding those in every ignored file that is copied into worktrees.
func (pr *Project) Secrets(ctx context.Context) (*secret.Known, error) {
	patterns, err := pr.CopyPatterns()
	if err != nil {
		return nil, err
	}
	key := strings.Join(patterns, "\n")
	if _, done := pr.learned.Load(key); done || len(patterns) == 0 {
		return pr.log.Secrets, nil
	}
	names, err := pr.repo.Ignored(ctx, patterns)
	if err != nil {
		return nil, err
	}
	engine.LearnFiles(pr.log.Secrets, pr.start.Project, pr.start.Project, names)
	pr.learned.Store(key, true)
	return pr.log.Secrets, nil
}

// learnKept adds the secrets in the run's own copy of the user's ignored files. The originals may be gone by now.
func (pr *Project) learnKept(dir string, names []string) {
	if _, done := pr.learned.Load(dir); !done {
		engine.LearnFiles(pr.log.Secrets, pr.start.Project, dir, names)
		pr.learned.Store(dir, true)
	}
}

// SecretsOf returns a run's secrets, so that a command such as team diff can mask them in what it prints. It needs no
// lock, and writes nothing.
func SecretsOf(ctx context.Context, world engine.World, s *runstate.State) (*secret.Known, error) {
	repo, err := git.Open(ctx, s.Start.Project, world.Env)
	if err != nil {
		return nil, err
	}
	// A run whose engine died at its very start has no roster.
	team := cmp.Or(s.Roster, &roster.Roster{})
	patterns, err := (&Project{start: &s.Start, team: team, world: world}).CopyPatterns()
	if err != nil {
		return nil, err
	}
	return engine.ReadSecrets(ctx, repo, world.Env, s.Start, patterns)
}
