package workspace

import (
	"context"
	"errors"
	"os"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/roster"
)

// Trial runs commands on the user's files exactly as a run would, and leaves no run, ref or worktree behind.
type Trial struct {
	Files git.Snapshot

	space *Workspace
	close func() // gives up the scratch run
}

// Proof is how one command of a trial ended.
type Proof struct {
	journal.Check
	Output string
}

// NewTrial snapshots the user's files. The trial must be closed.
func NewTrial(ctx context.Context, world engine.World, repo *git.Repo, team *roster.Roster) (*Trial, error) {
	r, err := engine.Scratch(ctx, world, repo, team)
	if err != nil {
		return nil, err
	}
	return &Trial{Files: r.Base, space: NewPool(r).Workspace(journal.Integration), close: r.Close}, nil
}

// Survey reads the manifests among the user's files.
func (t *Trial) Survey(ctx context.Context) (toolchain.Survey, error) {
	return t.space.project.surveyOf(ctx, t.Files)
}

// Prove runs the setup and then the gate, unless that is "", in a clean checkout. It stops at the first that fails.
// It runs each setup command, also one that a run would leave to a copy of the owner's folder.
func (t *Trial) Prove(ctx context.Context, setup []string, gate string) (proofs []Proof, err error) {
	w, place := t.space, Place{Files: t.Files, Base: t.Files}
	passes := func(command shellCommand) bool {
		var result Result
		w.Touch()
		result, err = w.shell(ctx, command)
		proofs = append(proofs, Proof{result.Check, w.pool.LogOf(result.Check)})
		return err == nil && result.Colour == journal.Green
	}
	if err := w.scrub(ctx, place); err != nil {
		return nil, err
	}
	if err := w.bring(ctx, place, w.readBuild()); err != nil {
		return nil, err
	}
	for _, command := range setup {
		if !passes(shellCommand{Command: Command{Text: command}, kind: setupKind}) {
			return proofs, err
		}
	}
	if err = w.tree.Exclude(ctx, t.Files.Commit); err == nil && gate != "" {
		passes(shellCommand{Command: Command{Text: gate}, kind: gateKind, confined: true})
	}
	return proofs, err
}

// Close removes the worktree, after an interruption too.
func (t *Trial) Close(ctx context.Context) error {
	err := t.space.tree.Remove(context.WithoutCancel(ctx))
	t.close()
	return errors.Join(err, os.RemoveAll(t.space.log.Dir))
}
