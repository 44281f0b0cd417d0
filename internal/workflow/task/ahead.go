package task

import (
	"context"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/workflow/inspect"
)

// preparer saves time by making worktrees and starting checks in the background, before they are needed. Nothing
// that it does is an engine.Step, so the run's outcome does not depend on it.
type preparer struct {
	log       *engine.Journal
	repo      *git.Repo
	trees     *workspace.Pool
	checks    *check.Checker
	inspector inspect.Inspector
	agreed    *agreement
	opener    *opener
	parallel  int // how many attempts may run at once

	// ctx ends when this pass through the stages does, which cancels the background work.
	ctx context.Context
	// ahead makes the worktrees. It is nil until begin is called, and no background work is done until then.
	ahead   *workspace.Ahead
	working sync.WaitGroup

	mu sync.Mutex
	// offered holds, by subtask id, the work that has been sent to its gate and has not been rejected.
	offered map[string]git.Snapshot
	// cancels holds, for each job, the function that cancels the check which is running ahead for it.
	cancels map[journal.JobID]context.CancelFunc
	// merging is a digest of the subtask commits whose merge is being checked in the background, or "".
	merging string
}

// begin starts the preparer. The function that it returns cancels the background work, and waits for it to end.
func (pr *preparer) begin(ctx context.Context) (end func()) {
	pr.offered, pr.cancels = map[string]git.Snapshot{}, map[journal.JobID]context.CancelFunc{}
	pr.ahead = pr.trees.WorkAhead(ctx, pr.parallel)
	var cancel context.CancelFunc
	pr.ctx, cancel = context.WithCancel(ctx)
	return func() {
		cancel()
		pr.working.Wait()
		pr.ahead.Close()
	}
}

// prepare has worktrees made for the subtasks that have not begun. Those that would start first also get the
// project's setup.
func (pr *preparer) prepare(p *plan.Plan) {
	waiting := 0
	var first []journal.JobID
	for _, s := range p.Subtasks {
		id := journal.JobID(s.ID)
		if pr.log.Job(id).Head.Commit != "" {
			continue
		}
		waiting++
		if len(s.DependsOn) == 0 && changesFiles(s) && len(first) < pr.parallel {
			first = append(first, id)
		}
	}
	pr.ahead.Expect(waiting, first)
}

// whileWorking has a clean checkout set up for the job's gate while its executor works. If the project's commands
// are slow, it adds a second one, so that a check.Probe of the tests can run at the same time as the gate.
func (pr *preparer) whileWorking(j *job) {
	if !pr.serves(j) || len(pr.checks.Expected(pr.agreed.plan, j.work, check.AnyFiles)) == 0 {
		return
	}
	count := 1
	if pr.checks.WorthAskingSooner() {
		count = 2
	}
	pr.checks.Prepare(pr.ctx, j.Job, j.base, count)
}

func (pr *preparer) serves(j *job) bool {
	return pr.ahead != nil && j.step == journal.StepExecute && j.workKind().inFiles
}

// beforeGate starts two things in the background: the probes that show what the job's tests prove, and the check of
// the final merge, if every other subtask has passed or is being judged.
func (pr *preparer) beforeGate(j *job, try engine.Scope) {
	if _, gated := try.Finished("gate"); gated || !pr.serves(j) {
		return
	}
	pr.mu.Lock()
	defer pr.mu.Unlock()
	work := j.change()
	pr.askSooner(j.Job, func(ctx context.Context) { pr.inspector.AskSooner(ctx, work) })
	pr.offered[j.subtask.ID] = j.head
	pr.expectMerge()
}

// beforeVerifier tries again to start the check of the final merge. Checks start early only once commands are known
// to be slow, and the job's gate may have been the first command to show that.
func (pr *preparer) beforeVerifier(j *job) {
	if !pr.serves(j) {
		return
	}
	pr.mu.Lock()
	defer pr.mu.Unlock()
	if _, offered := pr.offered[j.subtask.ID]; offered {
		pr.expectMerge()
	}
}

// afterVerdict cancels the job's background probes. If the work has not passed, it also cancels the check of the
// merge that contained it.
func (pr *preparer) afterVerdict(j *job, passed bool) {
	if !pr.serves(j) {
		return
	}
	pr.mu.Lock()
	defer pr.mu.Unlock()
	pr.stopAsking(j.Job)
	if !passed {
		delete(pr.offered, j.subtask.ID)
		pr.expectMerge()
	}
}

// afterMergeGate cancels any background check of the merge and frees the idle checkouts. It is called once the real
// merge has had its gate.
func (pr *preparer) afterMergeGate() {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	pr.stopAsking(journal.Integration)
	pr.trees.RemoveIdleCheckouts()
}

// askSooner cancels the job's background check, and runs ask in its place. It returns false, and runs nothing, if
// checking early would not save time. The caller holds pr.mu.
func (pr *preparer) askSooner(job journal.JobID, ask func(context.Context)) bool {
	pr.stopAsking(job)
	if !pr.checks.WorthAskingSooner() {
		return false
	}
	ctx, cancel := context.WithCancel(pr.ctx)
	pr.cancels[job] = cancel
	pr.working.Go(func() { ask(ctx) })
	return true
}

func (pr *preparer) stopAsking(job journal.JobID) {
	if cancel := pr.cancels[job]; cancel != nil {
		cancel()
	}
	delete(pr.cancels, job)
	if job == journal.Integration {
		pr.merging = ""
	}
}

// expectMerge starts checking the final merge in the background, once every subtask has passed or is being judged.
// The caller holds pr.mu.
func (pr *preparer) expectMerge() {
	var heads []string
	for _, s := range pr.agreed.plan.Subtasks {
		job := pr.log.Job(journal.JobID(s.ID))
		if !changesFiles(s) {
			continue
		}
		if work, offered := pr.offered[s.ID]; !job.Status.Passed() && (!offered || work != job.Head) {
			pr.stopAsking(journal.Integration)
			return
		}
		heads = append(heads, job.Head.Commit)
	}
	work := engine.Digest(heads...)
	if work != pr.merging && pr.askSooner(journal.Integration, func(ctx context.Context) { pr.checkMerge(ctx, heads) }) {
		pr.merging = work
	}
}

// checkMerge merges the commits and checks the result. It ignores errors and conflicts, because the step that makes
// the real merge meets them again and reports them.
func (pr *preparer) checkMerge(ctx context.Context, heads []string) {
	tips, err := pr.repo.Tips(ctx, engine.Distinct(heads))
	if err != nil {
		return
	}
	merged, err := pr.opener.merge(ctx, tips)
	if err == nil && len(merged.Conflicts) == 0 {
		pr.checks.AskSooner(ctx, check.Subject{Job: journal.Integration, Files: merged.Snapshot, Work: check.Whole()})
	}
}
