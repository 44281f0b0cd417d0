package task

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
)

// currentWork returns commits that between them hold every subtask's work as it is now.
func (op *opener) currentWork(ctx context.Context) ([]string, error) {
	ticketed := slices.DeleteFunc(op.agreed.plan.Ordered(), func(s plan.Subtask) bool { return op.log.Job(journal.JobID(s.ID)).Ticket == nil })
	heads := engine.Distinct(op.agreed.heads(op.agreed.plan.Leaves()), op.agreed.heads(ticketed))
	all := engine.Distinct(heads, op.agreed.heads(op.agreed.plan.Ordered()))
	if len(all) == len(heads) {
		return heads, nil
	}
	// A subtask's work includes its dependencies' work only as that was when the subtask began. A dependency that
	// has changed since must therefore be merged in too.
	tips, err := op.repo.Tips(ctx, all)
	return engine.Distinct(heads, tips), err
}

// openMerge opens a job on the merge of these commits, in their order. Conflicts stay in it as markers.
func (op *opener) openMerge(ctx context.Context, j *job, heads []string) error {
	return op.open(ctx, j, func() (opening, error) {
		whole, err := op.merge(ctx, heads)
		opened := opening{base: whole.Snapshot, work: whole}
		switch earlier := op.log.Job(j.Job); {
		case err != nil:
			return opened, err
		case earlier.Retry.Mine:
			// The user fixed an earlier merge by hand. A subtask may have changed since, so the fix is applied to
			// the new merge.
			carried, err := op.carry(ctx, earlier, whole.Snapshot)
			opened.work.Snapshot, opened.work.Conflicts = carried.Snapshot, engine.Distinct(whole.Conflicts, carried.Conflicts)
			return opened, err
		case earlier.Head.Tree != earlier.Base.Tree:
			return op.carryMergeFix(ctx, j.Job, earlier, whole)
		}
		return opened, nil
	})
}

func (op *opener) merge(ctx context.Context, heads []string) (git.Merge, error) {
	whole := asWork(op.start.Base)
	for _, head := range heads {
		next, err := op.repo.Merge(ctx, whole.Commit, head)
		if err != nil {
			return whole, err
		}
		whole.Snapshot, whole.Conflicts = next.Snapshot, engine.Distinct(whole.Conflicts, next.Conflicts)
		if len(next.Conflicts) > 0 {
			whole.Messages = strings.TrimSpace(whole.Messages + "\n" + next.Messages)
		}
	}
	return whole, nil
}

// carryMergeFix applies the fixes that were made to the job's earlier merge to the new one. Once the subtasks have
// changed, a model's fix that never passed is not applied, because the fault that it addressed may be gone. Nor is
// a model's fix that conflicts. Either is kept in a git ref.
func (op *opener) carryMergeFix(ctx context.Context, id journal.JobID, earlier runstate.Job, whole git.Merge) (opening, error) {
	passed := earlier.Passed == earlier.Head.Tree
	if passed || earlier.ByHand || earlier.Base.Tree == whole.Tree {
		carried, err := op.carry(ctx, earlier, whole.Snapshot)
		if err != nil {
			return opening{}, err
		}
		if len(carried.Conflicts) == 0 {
			opened := opening{base: whole.Snapshot, work: whole, mergeFix: &journal.MergeFix{Unproved: !passed && carried.Tree != whole.Tree}}
			opened.work.Snapshot = carried.Snapshot
			if passed {
				opened.work.Conflicts, err = op.repo.Unresolved(ctx, carried.Commit, whole.Conflicts)
			}
			return opened, err
		}
		// A fix that the user made by hand is carried over even if it conflicts.
		if earlier.ByHand {
			carried.Conflicts = engine.Distinct(whole.Conflicts, carried.Conflicts)
			return opening{base: whole.Snapshot, work: carried, mergeFix: &journal.MergeFix{Unproved: true}}, nil
		}
	}
	kept := op.start.Ref(earlierName(earlier.Head))
	if err := op.refs.Keep(ctx, earlierName(earlier.Head), earlier.Head); err != nil {
		return opening{}, err
	}
	err := op.log.Say(journal.Warned, id, "what was mended on the earlier merge is not carried to this one; it is kept in %s", kept)
	return opening{base: whole.Snapshot, work: whole, mergeFix: &journal.MergeFix{Kept: kept}}, err
}

// needsReconciler reports whether a new merge has conflicts, or carries over a fix that no verifier has passed.
func (j *job) needsReconciler() bool { return len(j.conflicts.Conflicts) > 0 || j.mergeFix.Unproved }
