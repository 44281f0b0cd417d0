package run

import (
	"context"
	"fmt"
	"strings"
	"time"

	"agent-team/internal/journal"
)

func (r *Run) commit(ctx context.Context, message string) error {
	applied, err := r.withoutCommitted(ctx, Look(r, func(s *journal.State) []journal.Delivery { return s.Applied[s.Committed:] }))
	if err != nil || len(applied) == 0 {
		return err
	}
	// Only the run's own change: the user may have edited between two deliveries.
	before, after := applied[0].Before, applied[0].After
	for _, d := range applied[1:] {
		merge, err := r.Repo.Replay(ctx, after.Commit, d.Before.Commit, d.After.Commit)
		if err != nil {
			return err
		} else if len(merge.Conflicts) > 0 {
			return Halted(journal.Done, "applied, but not committed: it is mixed with your edits in %s", strings.Join(merge.Conflicts, ", "))
		}
		after = merge.Snapshot
	}
	if before.Tree == after.Tree {
		return nil
	}
	limit := r.Roster.Rules.GateTimeout
	hooks, cancel := context.WithTimeoutCause(ctx, time.Duration(limit), fmt.Errorf("it did not end within %s (rules.gate_timeout)", limit))
	defer cancel()
	commit, err := r.Repo.CommitChange(hooks, before.Commit, after.Commit, message)
	if err != nil && ctx.Err() == nil {
		return Halted(journal.Done, "applied, but not committed: %v", err).Hint("review the change with git diff, and commit it yourself")
	} else if err != nil {
		return err
	}
	_, err = r.Append(journal.Event{Type: journal.Committed, Delivery: &journal.Delivery{Commit: commit}, Text: "committed as " + commit[:12]})
	return err
}
