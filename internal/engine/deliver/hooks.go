package deliver

import (
	"context"

	"agent-team/internal/engine/check"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// checkedDraft is what a commit is to hold, with the pass for its files.
type checkedDraft struct {
	git.Draft
	pass check.Pass
}

// takeHooksEdits makes in the user's files the edits that a hook has made to a planned commit, as git commit would
// have. They are one more delivery of the same work, so an undo takes them back too.
func (dv *Deliverer) takeHooksEdits(ctx context.Context, a application, planned git.Snapshot, left checkedDraft) error {
	pass := left.pass
	for checks := 0; ; checks++ {
		now, err := dv.repo.Snapshot(ctx, dv.start.Base.Commit, planned.Commit, left.Files.Commit)
		if err != nil {
			return err
		}
		merge, err := dv.repo.Replay(ctx, now.Commit, planned.Commit, left.Files.Commit)
		switch {
		case err != nil:
			return err
		case len(merge.Conflicts) > 0:
			return onlyApplied("what a hook changed conflicts with your edits in %s", render.Few(merge.Conflicts))
		case merge.Tree == now.Tree:
			return nil
		case pass.Allows(merge.Snapshot) == nil:
			return dv.writeWork(ctx, pass, journal.Delivery{Before: now, After: merge.Snapshot, Of: a.result.Snapshot})
		case checks == mostChecks:
			return onlyApplied(keptChanging)
		}
		both := candidate{merge.Snapshot, now, "gating what the hook changed together with your uncommitted files"}
		pass, err = dv.checkCommit(ctx, a, both, "with what a hook changed, and your own edits,")
		if err != nil {
			return err
		}
	}
}
