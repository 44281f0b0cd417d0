package workspace

import (
	"context"
	"errors"
	"os"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
)

// Trial tries commands on the user's files outside any run, in a worktree like a run's. It leaves no run, ref or
// worktree behind.
type Trial struct {
	space *Workspace
	place Place
	setUp []string // the setup commands that have passed since the worktree was last emptied
	// close releases the temporary run that the trial uses.
	close func()
}

// Proof is the result of one command of a Trial. A gate is green if its tests ran to their end and some passed.
type Proof struct {
	journal.Check
	Output string
}

// NewTrial returns a Trial that uses a run from engine.Scratch. Closing the trial removes that run.
func NewTrial(r *engine.Run, pool *Pool) *Trial {
	return &Trial{space: pool.Workspace(journal.Integration), place: Place{Files: r.Base, Base: r.Base}, close: r.Close}
}

// Prove runs the setup and then the gate, unless that is "", in a clean checkout. It stops at the first command
// that fails. Unlike a run, it never skips an install in favour of a copy of the user's packages.
func (t *Trial) Prove(ctx context.Context, setup []string, gate string) ([]Proof, error) {
	if err := t.empty(ctx); err != nil {
		return nil, err
	}
	return t.run(ctx, setup, gate)
}

// ProveCheck is like Prove, for a linter or a similar command, which also fails if it changes a file. It returns
// the result of the last command that ran. It does not repeat setup commands that have just passed.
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
