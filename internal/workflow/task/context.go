package task

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/squad"
)

// jobContext is what every brief says about a job. Its executor and all its judges get the same facts from here, so
// that none of them lacks what another was told.
type jobContext struct {
	setting
	// Planned is false when no plan was made for this job, and the user's task serves as its spec.
	Planned bool
	// Tested says whether the job's gate has any command to run.
	Tested   bool
	Spec     string
	SpecFile string
	PlanFile string
	// Parts are the finished subtasks whose work is in the job's starting files.
	Parts []part
	// Notes are what the user has told this job, or the whole run.
	Notes []string

	AlreadyRed []string // the project's gates that fail before any change, as far as that is known yet

	Replan *replan
	// OldSpec is the spec that the job's existing work was written for, if a replan has changed the spec since.
	OldSpec string

	Squad  *squad.Squad
	Fenced bool
	// Owners lists every squad with its files. It is set only for a subtask that belongs to none of several squads.
	Owners []squad.Squad
	// Contract is the clauses of the plan's contract that concern the job, less those that its spec states.
	Contract string
	Ticket   *journal.Ticket
	// Blamed lists the subtasks that this job has sent a ticket to.
	Blamed []string

	Attempts []attempt
	// Ruling is the latest verdict of any judge on the job.
	Ruling *journal.Verdict
	// Findings are the job's findings that are still open.
	Findings []journal.Finding
	// Intended are the changes in behaviour that a judge has let pass, and that no script keeps track of.
	Intended []journal.Finding
	Flags    []journal.Flag
	Facts    []string
}

// part is a finished subtask, as a brief describes it to the members of another job.
type part struct {
	plan.Subtask
	runstate.Job
	// Said quotes the summaries that the subtask's executors wrote of their changes.
	Said string
	// Changed names the files that the subtask changed.
	Changed string
	Diff    string
	// Answer quotes the executor's reply to a ticket, if it replied without changing any file.
	Answer string
}

// attempt is the summary that an executor wrote of one attempt, quoted for a brief.
type attempt struct {
	Member, Said string
	Changed      bool
}

// contextOf returns the job's context, with the roster's instructions for these seats.
func (b *briefer) contextOf(ctx context.Context, p *workspace.Packet, j *job, seats ...string) jobContext {
	now := b.log.Job(j.Job)
	c := jobContext{
		setting: b.setting(p, seats...), Planned: b.shape.plans && j.Job != journal.Applying, Tested: len(b.commandsFor(j)) > 0,
		Notes: engine.Look(b.log, func(s *runstate.State) []string { return s.NotesFor(j.Job) }),
		Squad: b.agreed.squadOf(j.subtask.Squad), Fenced: b.agreed.fenced(), Ticket: now.Ticket, Blamed: now.Blamed,
		Ruling: now.Ruling, Findings: now.OpenFindings(), Flags: now.Flags, Facts: j.facts,
	}
	c.Intended = slices.DeleteFunc(slices.Clone(now.Findings), func(f journal.Finding) bool {
		return f.State != journal.Intended || f.Repro.IsProved()
	})
	c.AlreadyRed = b.gates.redCommands()
	b.addDocuments(p, j, &c)
	for _, s := range b.partsOf(j) {
		c.Parts = append(c.Parts, b.part(ctx, p, s, slices.Contains(now.Blamed, s.ID)))
	}
	if c.Fenced && c.Squad == nil && j.step == journal.StepExecute {
		c.Owners = b.agreed.squads
	}
	if changes := engine.Look(b.log, func(s *runstate.State) *plan.Changes { return s.Changes }); changes != nil {
		c.Replan = b.replan(*changes)
	}
	if now.Was != nil && j.head.Tree != j.base.Tree {
		c.OldSpec = p.Quote("old-spec", "markdown", p.Must(b.specDocument(*now.Was)))
	}
	for _, a := range now.Accounts {
		c.Attempts = append(c.Attempts, attempt{a.Member, p.Quote("summary", "text", a.Text), a.Changed})
	}
	return c
}

func (b *briefer) addDocuments(p *workspace.Packet, j *job, c *jobContext) {
	if j.step == journal.StepReconcile {
		var parts []plan.Subtask
		for _, s := range j.parts {
			parts = append(parts, squad.WithoutClauses(s))
		}
		c.Spec = p.Must(render.Text("reconcile-spec", struct {
			Parts []plan.Subtask
			Merge git.Merge
			Gates []string
			// Task is set only when the run's result is being merged with the user's files.
			Task string
		}{parts, j.conflicts, b.commandsFor(j), b.taskOfApply(j)}))
	} else {
		c.Spec = p.Must(b.specDocument(j.subtask))
	}
	c.SpecFile, c.PlanFile = p.File("SPEC.md", c.Spec), p.File("PLAN.md", p.Must(b.planDocument(b.agreed.plan)))
	clauses := b.agreed.plan.Contract
	if c.Fenced && j.step == journal.StepExecute {
		clauses = squad.Clauses(clauses, j.subtask)
	}
	if len(clauses) > 0 {
		p.File("CONTRACT.md", p.Must(b.contractDocument(clauses)))
	}
	if unstated := squad.Unstated(clauses, j.subtask); len(unstated) > 0 {
		c.Contract = p.Must(b.contractDocument(unstated))
	}
}

// commandsFor lists the commands that the job's gate may have.
func (b *briefer) commandsFor(j *job) []string {
	if !j.workKind().inFiles {
		return nil
	}
	return b.checks.Expected(b.agreed.plan, j.work, check.AnyFiles)
}

func (b *briefer) taskOfApply(j *job) string {
	if j.Job != journal.Applying {
		return ""
	}
	return b.start.Task
}

// partsOf are the subtasks that were merged for the job, or that it depends on.
func (b *briefer) partsOf(j *job) []plan.Subtask {
	return slices.Concat(j.parts, b.agreed.startsFrom(j.subtask))
}

func (b *briefer) part(ctx context.Context, p *workspace.Packet, s plan.Subtask, ticketed bool) part {
	now := b.log.Job(journal.JobID(s.ID))
	changed, err := b.repo.Changed(ctx, now.Base, now.Head)
	told := part{
		Subtask: s, Job: now, Said: p.Quote(s.ID+".summary", "text", now.Built()), Changed: p.Must(render.Few(changed), err),
	}
	// A reply that came with changes is in Said already, so only one without changes is quoted here.
	if last := len(now.Accounts) - 1; ticketed && last >= 0 && !now.Accounts[last].Changed {
		told.Answer = p.Quote(s.ID+".answer", "text", now.Summary)
	}
	return told
}
