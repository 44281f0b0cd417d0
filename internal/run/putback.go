package run

import (
	"context"

	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// PutBack is the step that undoes, with a warning, the edits of a member that was only to read.
func (s Scope) PutBack(ctx context.Context, w *Workspace, p Place, member string) error {
	_, err := s.Step("put-back", func() (journal.Event, error) {
		edits, err := w.edits(ctx, p)
		if err != nil || len(edits) == 0 {
			return journal.Event{Type: journal.Noted}, err
		}
		w.known = true // so they are not rescued as a person's
		text := member + " was only to read, and changed " + render.Few(edits) + "; that is put back"
		return journal.Event{Type: journal.Warned, Text: text}, w.Restore(ctx, p)
	})
	return err
}
