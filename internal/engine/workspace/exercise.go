package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/judge/tamper"
	"agent-team/internal/render"
)

// Probe runs the gates, which were green on their place, on files that nobody wrote. It puts the workspace back.
func (g Gates) Probe(ctx context.Context, files git.Snapshot, expectRed bool) (*journal.Gate, error) {
	if gate := g.Space.pool.ahead.probed(ctx, g, files, expectRed); gate != nil {
		return gate, nil
	}
	probe := Gates{
		Commands: g.Commands, Tolerated: g.Tolerated, Space: g.Space,
		Place: Place{Files: files, Base: g.Place.Base, Probe: true, ExpectRed: expectRed},
	}
	gate, err := probe.Try(ctx)
	if err != nil { // after a stop too, since a person may go on from this worktree
		return gate, errors.Join(err, g.Space.Restore(context.WithoutCancel(ctx), g.Place))
	}
	g.Place.Built = true // or it would keep what setup built from those files
	return gate, UnlessBroken(g.Space.Enter(ctx, g.Place))
}

// Unexercised makes the source files that have changed since base unparsable, and returns a flag if the gates stay green.
// They then test some other copy of the code, or none of it. With no such flag it returns an empty list.
func (g Gates) Unexercised(ctx context.Context, base git.Snapshot) ([]journal.Flag, error) {
	spoiled, sources, err := g.Spoiled(ctx, base)
	if err != nil || len(sources) == 0 {
		return nil, err
	}
	gate, err := g.Probe(ctx, spoiled, true)
	if err != nil || gate.Colour != journal.Green {
		return nil, err
	}
	detail := fmt.Sprintf("the gate is still green with %s made unparsable, so it does not run this change", render.Few(sources))
	return []journal.Flag{{Kind: journal.NotExercised, Detail: detail}}, nil
}

// Spoiled returns the gates' files with each source file that has changed since base made unparsable, and those files.
func (g Gates) Spoiled(ctx context.Context, base git.Snapshot) (git.Snapshot, []string, error) {
	repo, files := g.Space.run.Repo, g.Place.Files
	changed, err := g.Space.run.Changed(ctx, base, files)
	sources := slices.DeleteFunc(changed, func(name string) bool {
		return !tamper.IsSource(name, g.Commands, func() []byte {
			data, readErr := repo.ReadFile(ctx, files.Commit, name)
			if !errors.Is(readErr, fs.ErrNotExist) {
				err = errors.Join(err, readErr)
			}
			return data
		})
	})
	if err != nil || len(sources) == 0 {
		return files, nil, err
	}
	return repo.Overwrite(ctx, files.Commit, sources, tamper.Unparsable)
}
