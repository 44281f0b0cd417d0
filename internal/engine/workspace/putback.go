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
			w.known = true // so they are not rescued as a person's
			text := member + " was only to read, and changed " + render.Few(edits) + "; that is put back"
			return journal.Event{Type: journal.Warned, Text: text}, w.Restore(ctx, p)
		},
	}.Take(s)
	return err
}

// Edits lists the files in which the workspace differs from the place, after a call that was only to read it.
// A worktree that is gone has none. It was there when the call ended, or the call would have failed, and
// team clean removes it only when its files are in a snapshot.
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

// Restore puts the workspace back after a judge or a gate has used it.
func (w *Workspace) Restore(ctx context.Context, p Place) error {
	if !w.known || w.at.Tree == p.Files.Tree {
		return nil
	}
	p.Built = false
	return w.Enter(ctx, p)
}
