package git

import "context"

// HasChange reports whether commit holds all of the change from one snapshot to another, whatever its history.
func (r *Repo) HasChange(ctx context.Context, commit string, from, to Snapshot) (bool, error) {
	have, err := r.Resolve(ctx, commit)
	if err != nil {
		return false, err
	}
	again, err := r.Replay(ctx, commit, from.Commit, to.Commit)
	return err == nil && len(again.Conflicts) == 0 && again.Tree == have.Tree, err
}

// LacksChange reports whether commit holds none of that change. One that is partly there, or was edited since,
// is neither had nor lacked.
func (r *Repo) LacksChange(ctx context.Context, commit string, from, to Snapshot) (bool, error) {
	if from.Tree == to.Tree {
		return false, nil
	}
	return r.HasChange(ctx, commit, to, from)
}

// Descends reports whether commit is ancestor, or comes after it. It does not if git has dropped ancestor.
func (r *Repo) Descends(ctx context.Context, commit, ancestor string) (bool, error) {
	if _, gone := r.Resolve(ctx, ancestor); gone != nil {
		return false, context.Cause(ctx)
	}
	shared, err := r.MergeBase(ctx, ancestor, commit)
	return shared == ancestor, err
}
