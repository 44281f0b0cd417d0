package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/plain"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// execute takes every subtask as far as it can go. It returns nil only when all of them may be integrated.
func (e *runner) execute(ctx context.Context) error {
	scheduled, nudged := e.withProofs(), newNudges()
	e.prepare(scheduled)
	remove := e.run.OnSteer(func(jobs []journal.JobID) bool {
		id := jobs[0].Subtask()
		nudged.add(append(scheduled.Dependents(id), id)...)
		return id != ""
	})
	ended := schedule(ctx, scheduled, e.slots, nudged, func(ctx context.Context, s plan.Subtask, slot *slot) error {
		id := journal.JobID(s.ID)
		round := e.run.Job(id).Round
		var outcome journal.Outcome
		var err error
		if sq := e.squadOf(id.Squad()); sq != nil {
			outcome, err = e.prove(ctx, sq, nudged)
		} else {
			outcome, err = e.carryOut(ctx, s, slot)
		}
		if halt, ok := errors.AsType[*engine.Halt](err); ok && ctx.Err() == nil {
			outcome = journal.Outcome{Status: halt.Status, Reason: halt.Reason}
			if halt.Status == journal.Stopped {
				outcome.Status = journal.Pending
			}
		} else if err != nil {
			return err
		}
		if e.run.Job(id).Round != round {
			return engine.ErrSteered // this outcome is of a round that a person has put behind it
		}
		return cmp.Or(e.settle(id, outcome), err)
	})
	if remove(); len(nudged.take()) > 0 {
		return engine.ErrSteered
	}
	return e.sumUp(ctx, scheduled, ended)
}

// settle records where a job stands, unless that is on record already.
func (e *runner) settle(id journal.JobID, outcome journal.Outcome) error {
	if now := e.run.Job(id); now.Status == outcome.Status && now.Reason == outcome.Reason {
		return nil
	}
	text := string(outcome.Status)
	if outcome.Reason != "" {
		text += ": " + outcome.Reason
	}
	_, err := e.run.Append(journal.Event{Type: journal.Settled, Job: id, Outcome: &outcome, Text: text})
	return err
}

// carryOut does one subtask, from the user's files plus the work that it depends on.
func (e *runner) carryOut(ctx context.Context, s plan.Subtask, slot *slot) (journal.Outcome, error) {
	id := journal.JobID(s.ID)
	now := e.run.Job(id)
	if now.Overrule == nil && !e.withHost(id) { // an overrule needs no member, and so no turn
		if err := slot.wait(ctx); err != nil {
			return journal.Outcome{}, err
		}
	}
	j := &job{
		step: journal.StepExecute, space: e.ahead.Workspace(ctx, id), slot: slot, subtask: s,
		gates: e.subtaskGates(s),
		// Its own test is what it is there to turn green.
		tolerated: slices.DeleteFunc(e.redCommands(), func(command string) bool { return command == strings.TrimSpace(s.Test) }),
	}
	var parts []plan.Subtask
	for _, dependency := range s.DependsOn {
		part, _ := e.plan.Subtask(dependency)
		parts = append(parts, part)
	}
	if j.isQuestion() {
		j.gates = nil
	}
	if err := e.savePartial(ctx, id, j.space); err != nil {
		return journal.Outcome{}, err
	}
	base, err := e.startingPoint(ctx, j, parts)
	if err != nil {
		return journal.Outcome{}, err
	}
	j.Scope = e.run.Scope(id).On(base.Commit).In("round", now.Round)
	if err := e.open(ctx, j, func() (opening, error) {
		work, err := e.carry(ctx, e.run.Job(id), base)
		return opening{base: base, work: work}, err
	}); err != nil {
		return journal.Outcome{}, err
	}
	if now.Overrule != nil {
		if stands, err := e.overrule(ctx, j, now.Overrule); err != nil || stands {
			return journal.Outcome{Status: journal.Accepted, Reason: "by the user: " + plain.Line(now.Overrule.Text, 300)}, err
		}
	}
	if now.Retry.Mine {
		return j.outcomeOf(e.verifyMine(ctx, j))
	}
	return e.rework(ctx, j, journal.Turn{Kind: journal.First, Member: now.Retry.Member, Tier: roster.Tier(s.Tier)})
}

// withHost reports whether the subtask has a request open. It has had its turn then, and its reply must not wait for another.
func (e *runner) withHost(id journal.JobID) bool {
	return slices.ContainsFunc(engine.Look(e.run, (*runstate.State).Requests), func(open journal.Event) bool { return open.Job.Subtask() == id.Subtask() })
}

// startingPoint merges a subtask's dependencies. If they conflict, the reconciler goes first.
func (e *runner) startingPoint(ctx context.Context, j *job, parts []plan.Subtask) (git.Snapshot, error) {
	if now := e.run.Job(journal.JobID(j.subtask.ID)); now.Pinned {
		return now.Base, nil
	}
	heads := e.heads(parts)
	switch len(heads) {
	case 0:
		return e.run.Base, nil
	case 1:
		return e.run.Job(journal.JobID(parts[0].ID)).Head, nil
	}
	merge := &job{
		Scope: e.run.Scope(journal.JobID(j.subtask.ID+":merge")).On(heads...).In("round", e.run.Job(journal.JobID(j.subtask.ID+":merge")).Round),
		step:  journal.StepReconcile, space: j.space, slot: j.slot, parts: parts, gates: e.subtaskGates(parts...), tolerated: e.redCommands(),
	}
	err := e.openMerge(ctx, merge, heads)
	if err == nil && merge.needsReconciler() {
		// Without one try the subtask could never begin, whatever a person did.
		err = e.reconcile(ctx, merge, max(1, e.rules.MaxReworkCycles))
	}
	return merge.head, err
}

// work gives the job to an executor for one turn, and takes its snapshot. It reports whether a file changed.
func (e *runner) work(ctx context.Context, j *job, try engine.Scope, turn journal.Turn) (changed bool, err error) {
	if j.isQuestion() {
		return e.ask(ctx, j, try, turn)
	}
	place := j.place()
	place.Built = true
	reply, err := e.calls.Call(ctx, try, "work", call.Call{
		Step: j.step, Mode: backend.Worker, Space: j.space, Place: place,
		Seat: func(staff roster.Staff) (roster.Pick, error) { return e.executor(staff, j, turn) },
		Brief: func(member string, continued bool) (workspace.Brief, error) {
			return e.workBrief(ctx, j, continued && j.briefed[member])
		},
	})
	if err != nil {
		return false, err
	}
	j.briefed[reply.Member] = true
	j.disputes = slices.ContainsFunc(verdict.Rulings(reply.Reply), func(r verdict.Ruling) bool { return r.State == verdict.Disputed })
	before := j.head
	j.head, err = j.space.Save(ctx, try, before, fmt.Sprintf("%s: attempt %d by %s", j.Job, j.tries, reply.Member))
	j.disputes = j.disputes && j.head.Tree == before.Tree
	// Work that the fence sent back has had no verdict yet, so it is news even when nothing more was done to it.
	return j.head.Tree != before.Tree || len(j.setback.Trespass) > 0, err
}

func (e *runner) executor(staff roster.Staff, j *job, turn journal.Turn) (roster.Pick, error) {
	now := e.run.Job(j.Job)
	if turn.Kind == journal.Rework {
		turn.Member, turn.Tier = now.Executor, now.Tier
	}
	if pick, ok := call.Again(staff, turn.Member, turn.Tier); ok {
		return pick, nil
	}
	if j.step == journal.StepReconcile {
		return staff.Reconciler(now.Authors())
	}
	if turn.Tier == "" {
		turn.Tier = roster.Tier(j.subtask.Tier)
	}
	return e.crewed(staff, j).Executor(turn.Tier, now.Authors())
}

func (e *runner) subtaskGates(subtasks ...plan.Subtask) []string {
	var tests []string
	for _, s := range subtasks {
		if s.Kind != plan.Question {
			tests = append(tests, s.Test)
		}
	}
	gates := e.trees.Project.Commands().Gates
	if e.quick() { // with no reconciler's turn to come, its executor must see every red gate
		tests = append(tests, workspace.Texts(gates.Integration)...)
	}
	return engine.Distinct(tests, workspace.Texts(gates.Subtask))
}

func (e *runner) heads(subtasks []plan.Subtask) []string {
	var commits []string
	for _, s := range subtasks {
		commits = append(commits, e.run.Job(journal.JobID(s.ID)).Head.Commit)
	}
	return commits
}
