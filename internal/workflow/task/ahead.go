package task

import (
	"context"
	"errors"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// preparer has worktrees made, and commands run, before they are needed. None of it is a step.
type preparer struct {
	run    *engine.Run
	agreed *agreement
	gates  *gatekeeper
	opener *opener

	ahead    *workspace.Ahead
	parallel int // how many attempts may run at once

	mu      sync.Mutex
	offered map[string]offer // by subtask
}

// prepare has worktrees made for those of the plan's subtasks that have not begun, and set up for the ones that would go first.
func (pr *preparer) prepare(p *plan.Plan) {
	waiting := 0
	var first []journal.JobID
	for _, s := range p.Subtasks {
		id := journal.JobID(s.ID)
		if pr.run.Job(id).Head.Commit != "" {
			continue
		}
		if waiting++; len(s.DependsOn) == 0 && changesFiles(s) && len(first) < pr.parallel {
			first = append(first, id)
		}
	}
	pr.ahead.Expect(waiting, first)
}

// offer is work that is being judged, and that goes into the merge if it passes.
type offer struct {
	head  git.Snapshot
	gated bool
}

// whileWorking has worktrees set up for the checks of the job's tests, of which an attempt needs two at most.
// With several subtasks each gets one, since their gates already run side by side.
func (pr *preparer) whileWorking(j *job) {
	if !pr.serves(j) || len(j.gates) == 0 && !pr.gates.shape.gatesAtOnce {
		return
	}
	count := 1
	if len(pr.agreed.plan.Subtasks) == 1 {
		count = 2
	}
	pr.ahead.ReadyChecks(j.Job, j.base, count)
}

func (pr *preparer) serves(j *job) bool {
	return pr.ahead != nil && j.step == journal.StepExecute && j.craft().inFiles
}

// beforeGate begins the checks of the job's tests, and the merge's setup if this is the last work that it lacks.
func (pr *preparer) beforeGate(ctx context.Context, j *job, try engine.Scope) {
	if _, gated := try.Finished("gate"); gated || !pr.serves(j) {
		return
	}
	if pr.ahead.HasCheckers(j.Job) {
		_ = pr.gates.beginProbes(ctx, j) // the step that needs them meets the same error
	}
	pr.offer(j, &offer{head: j.head})
}

// beforeVerifier lets the merge be gated while the verifier reads.
func (pr *preparer) beforeVerifier(j *job) {
	if pr.serves(j) {
		pr.offer(j, &offer{head: j.head, gated: true})
	}
}

// afterVerdict drops what was begun for work that has not passed.
func (pr *preparer) afterVerdict(j *job, passed bool) {
	if pr.serves(j) && !passed {
		pr.ahead.DropProbes(j.Job)
		pr.offer(j, nil)
	}
}

// offer notes the job's work, or with nil that it has none to merge, and has the merge prepared once all of it is known.
func (pr *preparer) offer(j *job, work *offer) {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	if delete(pr.offered, j.subtask.ID); work != nil {
		pr.offered[j.subtask.ID] = *work
	}
	var heads []string
	gated := true
	for _, s := range pr.agreed.plan.Subtasks {
		work, offered := pr.offered[s.ID]
		switch job := pr.run.Job(journal.JobID(s.ID)); {
		case !changesFiles(s):
			continue
		case job.Status.Passed():
			work = offer{job.Head, true}
		case !offered || work.head != job.Head:
			pr.ahead.DropMerge()
			return
		}
		heads, gated = append(heads, work.head.Commit), gated && work.gated
	}
	pr.ahead.ExpectMerge(engine.Digest(heads...), gated, func(ctx context.Context) (workspace.Gates, error) {
		return pr.foreseeMerge(ctx, heads)
	})
}

func (pr *preparer) foreseeMerge(ctx context.Context, heads []string) (workspace.Gates, error) {
	tips, err := pr.run.Repo.Tips(ctx, engine.Distinct(heads))
	if err != nil {
		return workspace.Gates{}, err
	}
	merged, err := pr.opener.merge(ctx, tips)
	if err == nil && len(merged.Conflicts) > 0 {
		err = errors.New("the work conflicts")
	}
	j := pr.gates.mergeJob(pr.run.Scope(journal.Integration))
	j.base, j.head = merged.Snapshot, merged.Snapshot
	return pr.gates.gatesOf(j), err
}
