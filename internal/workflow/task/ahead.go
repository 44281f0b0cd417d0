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

// preparer has worktrees made, and asks for checks, before they are needed. None of it is a step.
type preparer struct {
	log       *engine.Journal
	repo      *git.Repo
	trees     *workspace.Pool
	checks    *check.Checker
	inspector inspect.Inspector
	agreed    *agreement
	opener    *opener
	parallel  int // how many attempts may run at once

	ctx     context.Context  // of the pass
	ahead   *workspace.Ahead // nil where nothing is done ahead
	working sync.WaitGroup

	mu      sync.Mutex
	offered map[string]git.Snapshot              // by subtask, work that goes into the merge if it passes
	asking  map[journal.JobID]context.CancelFunc // ends what was asked for sooner for the job
	merging string                               // names the work whose merge has been asked for
}

// begin lets the preparer work until the function that it returns is called.
func (pr *preparer) begin(ctx context.Context) (end func()) {
	pr.offered, pr.asking = map[string]git.Snapshot{}, map[journal.JobID]context.CancelFunc{}
	pr.ahead = pr.trees.WorkAhead(ctx, pr.parallel)
	var cancel context.CancelFunc
	pr.ctx, cancel = context.WithCancel(ctx)
	return func() {
		cancel()
		pr.working.Wait()
		pr.ahead.Close()
	}
}

// prepare has worktrees made for those of the plan's subtasks that have not begun, and set up for the ones that would go first.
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

// whileWorking has a clean checkout set up for the job's gate and, if that will be worth running beside it, for a probe.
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
	return pr.ahead != nil && j.step == journal.StepExecute && j.craft().inFiles
}

// beforeGate asks for the probes of the job's tests, and for the merge's check if this is the last work that it lacks.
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

// beforeVerifier asks for the merge's check, if the job's gate has only now shown that commands are slow.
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

// afterVerdict drops what was asked for on behalf of work that has not passed.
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

// afterMergeGate ends what is left of the work ahead, once the real merge has had its gate.
func (pr *preparer) afterMergeGate() {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	pr.stopAsking(journal.Integration)
	pr.trees.RemoveIdleCheckouts()
}

// askSooner runs ask in the background, in place of whatever was asked for the job before. The caller holds pr.mu.
func (pr *preparer) askSooner(job journal.JobID, ask func(context.Context)) bool {
	pr.stopAsking(job)
	if !pr.checks.WorthAskingSooner() {
		return false
	}
	ctx, cancel := context.WithCancel(pr.ctx)
	pr.asking[job] = cancel
	pr.working.Go(func() { ask(ctx) })
	return true
}

func (pr *preparer) stopAsking(job journal.JobID) {
	if cancel := pr.asking[job]; cancel != nil {
		cancel()
	}
	delete(pr.asking, job)
	if job == journal.Integration {
		pr.merging = ""
	}
}

// expectMerge asks for the check of the merge, once every subtask has passed or is being judged. The caller holds pr.mu.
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

// checkMerge leaves any error, and any conflict, to the step that makes the merge.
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
