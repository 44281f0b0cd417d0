package workspace

import (
	"context"
	"errors"
	"os"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
)

// Trial runs commands on the user's files exactly as a run would, and leaves no run, ref or worktree behind.
type Trial struct {
	space *Workspace
	place Place
	setUp []string // the setup commands that have passed since the worktree was last emptied
	close func()   // gives up the scratch run
}

// Proof is how one command of a trial ended. A gate whose tests ran to their end is green, whether all passed or not.
type Proof struct {
	journal.Check
	Output string
}

// NewTrial takes over a scratch run. The trial must be closed.
func NewTrial(r *engine.Run, pool *Pool) *Trial {
	return &Trial{space: pool.Workspace(journal.Integration), place: Place{Files: r.Base, Base: r.Base}, close: r.Close}
}

// Prove runs the setup and then the gate, unless that is "", in a clean checkout. It stops at the first that fails.
// It runs each setup command, also one that a run would leave to a copy of the owner's folder.
func (t *Trial) Prove(ctx context.Context, setup []string, gate string) ([]Proof, error) {
	if err := t.empty(ctx); err != nil {
		return nil, err
	}
	return t.run(ctx, setup, gate)
}

// ProveCheck is Prove for a linter or its like, which must also change no file. It returns the last proof.
// It installs nothing a second time.
func (t *Trial) ProveCheck(ctx context.Context, setup []string, check string) (Proof, error) {
	var err error
	if len(t.setUp) > 0 && len(t.setUp) <= len(setup) && slices.Equal(t.setUp, setup[:len(t.setUp)]) {
		err = t.space.tree.RestoreTracked(ctx, t.place.Files.Commit)
	} else {
		err = t.empty(ctx)
	}
	if err != nil {
		return Proof{}, err
	}
	proofs, err := t.run(ctx, setup[len(t.setUp):], check)
	if err != nil {
		return Proof{}, err
	}
	last := proofs[len(proofs)-1]
	if last.Colour == journal.Green && !t.space.tree.Holds(ctx, t.place.Files.Commit) {
		last.Colour, last.Rewrites = journal.Red, true
	}
	return last, nil
}

func (t *Trial) empty(ctx context.Context) error {
	t.setUp = nil
	if err := t.space.scrub(ctx, t.place); err != nil {
		return err
	}
	return t.space.bring(ctx, t.place, t.space.readBuild())
}

func (t *Trial) run(ctx context.Context, setup []string, gate string) (proofs []Proof, err error) {
	w := t.space
	w.Touch()
	for _, command := range setup {
		result, err := w.shell(ctx, shellCommand{Command: Command{Text: command}, kind: setupKind})
		proofs = append(proofs, Proof{result.Check, w.pool.LogOf(result.Check)})
		if err != nil || result.Colour != journal.Green {
			return proofs, err
		}
		t.setUp = append(t.setUp, command)
	}
	if err := w.tree.Exclude(ctx, t.place.Files.Commit); err != nil || gate == "" {
		return proofs, err
	}
	result, err := w.runGate(ctx, Command{Text: gate})
	w.pool.ExcuseOldFailures(&result.Check)
	return append(proofs, Proof{result.Check, w.pool.LogOf(result.Check)}), err
}

// Close removes the worktree, after an interruption too.
func (t *Trial) Close(ctx context.Context) error {
	err := t.space.tree.Remove(context.WithoutCancel(ctx))
	t.close()
	return errors.Join(err, os.RemoveAll(t.space.log.Dir))
}
