package workspace

import (
	"context"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// PutBack is the step that undoes, with a warning, the edits of a member that was only to read.
func (w *Workspace) PutBack(ctx context.Context, s engine.Scope, p Place, member string) error {
	_, err := engine.Effect{
		Name: "put-back",
		Do: func(engine.Scope) (journal.Event, error) {
			edits, err := w.Edits(ctx, p)
			if err != nil || len(edits) == 0 {
				return journal.Event{Type: journal.Noted}, err
			}
			// The edits are known to be this member's, so they are discarded and not saved as if the user had made
			// them.
			w.known = true
			text := member + " was only to read, and changed " + render.Few(edits) + "; that is put back"
			return journal.Event{Type: journal.Warned, Text: text}, w.Restore(ctx, p)
		},
	}.Take(s)
	return err
}

// Edits lists the files that differ from p, after a call that was only to read them. A worktree that is gone has no
// edits. It existed when the call ended, or the call would have failed. So team clean has removed it since, which
// it does only if the files match a snapshot.
func (w *Workspace) Edits(ctx context.Context, p Place) ([]string, error) {
	if !w.tree.Exists() {
		return nil, nil
	}
	found, err := w.tree.Snapshot(ctx, p.Files, "Found in the worktree")
	if err != nil || found.Tree == p.Files.Tree {
		if err == nil {
			w.at, w.known = found, true
		}
		return nil, err
	}
	return w.repo.Changed(ctx, p.Files, found)
}

// Restore resets the worktree to the files of p, after a member that was only to read has used it. It leaves alone
// a worktree that this process has not used, since any changes there may be the user's.
func (w *Workspace) Restore(ctx context.Context, p Place) error {
	if !w.known || w.at.Tree == p.Files.Tree {
		return nil
	}
	p.Built = false
	return w.Enter(ctx, p)
}
