package task

import (
	"context"
	"errors"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/journal"
	"agent-team/internal/squad"
)

// prove runs a squad's acceptance command on the merge of that squad's subtasks alone, in a clean checkout. If it
// is red, a ticket sends the failure back to one of those subtasks.
func (ex *executor) prove(ctx context.Context, sq *squad.Squad) (journal.Outcome, error) {
	id, heads := journal.SquadJob(sq.ID), ex.agreed.heads(ex.agreed.subtasksOf(sq.ID))
	j := &job{
		Scope: ex.log.Scope(id).On(append(heads, sq.Acceptance)...).In("round", ex.log.Job(id).Round), space: ex.trees.Workspace(id),
		work: check.SquadHalf(sq.ID), isFinal: true,
	}
	if err := ex.opener.openMerge(ctx, j, heads); err != nil {
		return journal.Outcome{}, err
	}
	if len(j.conflicts.Conflicts) > 0 {
		return journal.Outcome{Status: journal.Skipped, Reason: "its subtasks conflict, so its acceptance runs on the reconciled whole"}, nil
	}
	green, err := ex.gates.gateMerge(ctx, j)
	if err != nil || green {
		return j.outcome(journal.Verified, ""), err
	}
	return journal.Outcome{}, ex.tickets.raise(ctx, j, j.Scope, complaint{suspects: ex.agreed.subtasksOf(sq.ID), owner: sq.ID})
}

// nameProved adds to the reason of a run that did not finish which squads passed their own acceptance command.
func (a *agreement) nameProved(err error) error {
	halt, ok := errors.AsType[*engine.Halt](err)
	if !ok || halt.Status == journal.Done {
		return err
	}
	var halves []string
	for _, sq := range a.provable() {
		if a.log.Job(journal.SquadJob(sq.ID)).Status == journal.Verified {
			halves = append(halves, sq.ID+" is proved alone")
		} else {
			halves = append(halves, sq.ID+" is not proved")
		}
	}
	if len(halves) > 0 {
		halt.Reason += " (" + strings.Join(halves, ", ") + ")"
	}
	return err
}
