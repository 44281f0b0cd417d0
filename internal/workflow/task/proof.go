package task

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/squad"
)

// withProofs is the plan as it is scheduled: each squad's acceptance is one more piece of work, which waits for its lane alone.
func (e *runner) withProofs() *plan.Plan {
	all := &plan.Plan{Subtasks: append([]plan.Subtask{}, e.plan.Subtasks...)}
	for _, sq := range e.provable() {
		proof := plan.Subtask{ID: string(journal.SquadJob(sq.ID))}
		for _, s := range e.lane(sq.ID) {
			proof.DependsOn = append(proof.DependsOn, s.ID)
		}
		all.Subtasks = append(all.Subtasks, proof)
	}
	return all
}

func (e *runner) provable() (squads []squad.Squad) {
	for _, sq := range e.squads {
		if e.fenced() && sq.Acceptance != "" && len(e.lane(sq.ID)) > 0 {
			squads = append(squads, sq)
		}
	}
	return squads
}

// prove runs a squad's acceptance on its half alone, in a clean checkout. A red one raises a ticket.
func (e *runner) prove(ctx context.Context, sq *squad.Squad, nudged *nudges) (journal.Outcome, error) {
	id, heads := journal.SquadJob(sq.ID), e.heads(e.lane(sq.ID))
	j := &job{
		Scope: e.run.Scope(id).On(append(heads, sq.Acceptance)...).In("round", e.run.Job(id).Round), space: e.trees.Workspace(id), clean: true,
		gates: []string{sq.Acceptance}, tolerated: e.redCommands(),
	}
	if err := e.openMerge(ctx, j, heads); err != nil {
		return journal.Outcome{}, err
	}
	if len(j.conflicts.Conflicts) > 0 {
		return journal.Outcome{Status: journal.Skipped, Reason: "its subtasks conflict, so its acceptance runs on the reconciled whole"}, nil
	}
	green, err := e.gateMerge(ctx, j)
	if err != nil || green {
		return j.outcome(journal.Verified, ""), err
	}
	ticket, err := e.raise(ctx, j, sq.ID)
	if err != nil {
		return journal.Outcome{}, err
	}
	// A dependent that is still queued must wait for the fix, or a resume would find its base moved and do it again.
	queued := slices.DeleteFunc(e.plan.Dependents(ticket.Subtask), func(id string) bool { return e.run.Job(journal.JobID(id)).Pinned })
	nudged.add(append(queued, ticket.Subtask, string(id))...)
	return journal.Outcome{}, engine.ErrSteered
}

// acceptances are the squads' commands: all of them, or only those that could not be run on a half alone.
func (e *runner) acceptances(all bool) (commands []string) {
	for _, sq := range e.provable() {
		if status := e.run.Job(journal.SquadJob(sq.ID)).Status; all && status != journal.Unverified || status == journal.Skipped {
			commands = append(commands, sq.Acceptance)
		}
	}
	return commands
}

// nameProved adds to the end of a run that fell short which halves were proved.
func (e *runner) nameProved(err error) error {
	halt, ok := errors.AsType[*engine.Halt](err)
	if !ok || halt.Status == journal.Done {
		return err
	}
	var halves []string
	for _, sq := range e.provable() {
		if e.run.Job(journal.SquadJob(sq.ID)).Status == journal.Verified {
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
