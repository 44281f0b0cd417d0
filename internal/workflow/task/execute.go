package task

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// executor schedules the plan's subtasks, and runs each until it passes or fails.
type executor struct {
	log      *engine.Journal
	start    *journal.Start
	repo     *git.Repo
	trees    *workspace.Pool
	rules    roster.Rules
	shape    shape
	agreed   *agreement
	gates    *gatekeeper
	preparer *preparer
	opener   *opener
	verifier *verifier
	reworker *reworker
	tickets  *ticketer

	// onSteer is engine.Run.OnSteer, through which the scheduler hears of the subtasks that the user reopens.
	onSteer func(listen func([]journal.JobID) bool) (remove func())
}

// execute runs every subtask until it passes or fails. It returns nil only when all of them may be merged.
func (ex *executor) execute(ctx context.Context) error {
	if ex.trees.SharesSetup() {
		if err := ex.gates.awaitBaseline(ctx); err != nil {
			return err
		}
	}
	if err := cmp.Or(ex.gates.baselineFailure(), ex.saveDropped(ctx)); err != nil {
		return err
	}
	scheduled, again := ex.agreed.withProofs(), newReopened()
	ex.preparer.prepare(scheduled)
	remove := ex.onSteer(func(jobs []journal.JobID) bool {
		id := jobs[0].Subtask()
		again.add(append(scheduled.Dependents(id), id)...)
		return id != ""
	})
	// rounds maps each subtask's id to the round in which it was last started. Reopening a job begins a new round.
	var rounds sync.Map
	ended := schedule(ctx, scheduled, newSlots(ex.preparer.parallel), again, func(ctx context.Context, s plan.Subtask, slot *slot) error {
		id := journal.JobID(s.ID)
		round := ex.log.Job(id).Round
		rounds.Store(s.ID, round)
		var outcome journal.Outcome
		var err error
		if sq := ex.agreed.squadOf(id.Squad()); sq != nil {
			outcome, err = ex.prove(ctx, sq)
		} else {
			outcome, err = ex.carryOut(ctx, s, slot)
		}
		if sent, ok := errors.AsType[sentBack](err); ok {
			again.add(ex.affected(scheduled, s.ID, sent.Subtask, &rounds)...)
			return engine.ErrSteered
		}
		if halt, ok := errors.AsType[*engine.Halt](err); ok && ctx.Err() == nil {
			outcome = journal.Outcome{Status: halt.Status, Reason: halt.Reason}
			if halt.Status == journal.Stopped {
				outcome.Status = journal.Pending
			}
		} else if err != nil {
			return err
		}
		if ex.log.Job(id).Round != round {
			// The subtask was reopened while it ran, so this outcome is out of date.
			return engine.ErrSteered
		}
		return cmp.Or(settle(ex.log, id, outcome), err)
	})
	if remove(); len(again.take()) > 0 {
		return engine.ErrSteered
	}
	if err := ex.gates.baselineFailure(); err != nil && ctx.Err() == nil {
		// A failed baseline is reported once for the whole run, and not as the failure of each subtask.
		return err
	}
	return ex.sumUp(ctx, scheduled, ended)
}

// affected lists the subtasks to schedule again, now that the subtask raiser has sent a ticket to the subtask
// owner.
func (ex *executor) affected(scheduled *plan.Plan, raiser, owner string, rounds *sync.Map) []string {
	ids := []string{raiser}
	dependents := scheduled.Dependents(owner)
	for _, s := range scheduled.Subtasks {
		job := ex.log.Job(journal.JobID(s.ID))
		round, begun := rounds.Load(s.ID)
		reopened := begun && round != job.Round
		// A dependent of owner that has not started must wait for the fix. If it started from the old work, a
		// resume would find that its starting files had changed, and would do it again.
		queued := slices.Contains(dependents, s.ID) && !job.Pinned && journal.JobID(s.ID).Squad() == ""
		// A subtask that depends on owner, and that raiser depends on, keeps its work. It is scheduled again only
		// so that raiser waits, through it, for owner's fix.
		between := slices.Contains(dependents, s.ID) && slices.Contains(scheduled.Dependents(s.ID), raiser) && job.Status.Passed()
		if reopened || queued || between {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// saveDropped saves the unfinished work of each subtask that a replan has dropped, under that subtask's git ref.
func (ex *executor) saveDropped(ctx context.Context) error {
	changes := engine.Look(ex.log, func(s *runstate.State) *plan.Changes { return s.Changes })
	for _, id := range cmp.Or(changes, &plan.Changes{}).Dropped {
		if err := ex.opener.savePartial(ctx, journal.JobID(id), ex.trees.Workspace(journal.JobID(id))); err != nil {
			return err
		}
	}
	return nil
}

// settle records the job's outcome, unless the journal has the same one already.
func settle(log *engine.Journal, id journal.JobID, outcome journal.Outcome) error {
	if now := log.Job(id); now.Status == outcome.Status && now.Reason == outcome.Reason {
		return nil
	}
	text := string(outcome.Status)
	if outcome.Reason != "" {
		text += ": " + outcome.Reason
	}
	_, err := log.Append(journal.Event{Type: journal.Settled, Job: id, Outcome: &outcome, Text: text})
	return err
}

// carryOut does one subtask, from the user's files plus the work that it depends on.
func (ex *executor) carryOut(ctx context.Context, s plan.Subtask, slot *slot) (journal.Outcome, error) {
	id := journal.JobID(s.ID)
	now := ex.log.Job(id)
	// A subtask that the user has accepted calls no member, so it need not wait for one of the parallel slots.
	if now.Overrule == nil && !awaitsHost(ex.log, id) {
		if err := slot.wait(ctx); err != nil {
			return journal.Outcome{}, err
		}
	}
	j := &job{
		step: journal.StepExecute, space: ex.preparer.ahead.Workspace(ctx, id), slot: slot, subtask: s, stood: now.Stood,
		work: ex.shape.extentOf(s),
	}
	if err := ex.opener.savePartial(ctx, id, j.space); err != nil {
		return journal.Outcome{}, err
	}
	base, err := ex.startingPoint(ctx, j, ex.agreed.startsFrom(s))
	if err != nil {
		return journal.Outcome{}, err
	}
	defer ex.trees.DropPrepared(id)
	j.Scope = ex.log.Scope(id).On(base.Commit).In("round", now.Round)
	if err := ex.opener.open(ctx, j, func() (opening, error) {
		work, err := ex.opener.carry(ctx, ex.log.Job(id), base)
		return opening{base: base, work: work}, err
	}); err != nil {
		return journal.Outcome{}, err
	}
	if now.Overrule != nil {
		if stands, err := ex.overrule(ctx, j, now.Overrule); err != nil || stands {
			return journal.Outcome{Status: journal.Accepted, Reason: "by the user: " + sanitize.Line(now.Overrule.Text, 300)}, err
		}
	}
	if now.Retry.Mine {
		return j.outcomeOf(ex.verifier.verifyMine(ctx, j))
	}
	first := journal.Turn{Kind: journal.First, Member: now.Retry.Member, Tier: roster.Tier(s.Tier)}
	// Another subtask has fixed this one's ticket. The existing work may pass now, so it is judged before any
	// rework.
	if now.Waited && j.head.Tree != j.base.Tree {
		passed, err := ex.reworker.judge(ctx, j, j.In("again", 1))
		if err != nil {
			return journal.Outcome{}, err
		}
		if passed {
			return j.outcomeOf(ex.reworker.fixMinors(ctx, j, nil))
		}
	}
	outcome, err := ex.reworker.rework(ctx, j, first)
	if errors.Is(err, errStands) {
		return now.Stood.Outcome, nil
	}
	if err != nil || outcome.Status != journal.Verified {
		return outcome, err
	}
	return j.outcomeOf(ex.reworker.fixMinors(ctx, j, nil))
}

// awaitsHost reports whether the subtask is waiting for a reply from the host session: the agent session that runs
// team. Such a subtask had a slot when it asked, so it must not queue for one again before it can take the reply.
func awaitsHost(log *engine.Journal, id journal.JobID) bool {
	return slices.ContainsFunc(engine.Look(log, (*runstate.State).Requests), func(open journal.Event) bool { return open.Job.Subtask() == id.Subtask() })
}

// startingPoint returns the files that a subtask starts from: the merge of its dependencies' work, or the run's
// base if it has none. If they conflict, the reconciler resolves that first.
func (ex *executor) startingPoint(ctx context.Context, j *job, parts []plan.Subtask) (git.Snapshot, error) {
	if now := ex.log.Job(journal.JobID(j.subtask.ID)); now.Pinned {
		return now.Base, nil
	}
	heads := ex.agreed.heads(parts)
	switch len(heads) {
	case 0:
		return ex.start.Base, nil
	case 1:
		return ex.log.Job(journal.JobID(parts[0].ID)).Head, nil
	}
	id := journal.MergeJob(j.subtask.ID)
	merge := &job{
		Scope: ex.log.Scope(id).On(heads...).In("round", ex.log.Job(id).Round),
		step:  journal.StepReconcile, space: j.space, slot: j.slot, parts: parts, work: check.Subtasks(idsOf(parts)...),
	}
	err := ex.opener.openMerge(ctx, merge, heads)
	if err == nil && merge.needsReconciler() {
		// The reconciler gets one try even if the rules allow no rework. Otherwise the subtask could never begin.
		err = ex.reworker.reconcile(ctx, merge, max(1, ex.rules.MaxReworkCycles))
	}
	return merge.head, err
}

func idsOf(subtasks []plan.Subtask) (ids []string) {
	for _, s := range subtasks {
		ids = append(ids, s.ID)
	}
	return ids
}
