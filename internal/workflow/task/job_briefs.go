package task

import (
	"context"
	"slices"

	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

func (b *briefer) diff(ctx context.Context, p *workspace.Packet, name string, from, to git.Snapshot) string {
	if from.Tree == to.Tree {
		return ""
	}
	return p.Quote(name+".diff", "diff", p.Must(b.repo.Diff(ctx, from.Commit, to.Commit, git.ForReading)))
}

// workData is what an executor reads.
type workData struct {
	jobContext
	// Earlier says that the worktree already holds the changes of an earlier attempt.
	Earlier bool
	// Kept names the git ref that holds fixes to an earlier merge, if they were not carried over to this one.
	Kept string
	// Strict says that minor findings must be fixed too.
	Strict  bool
	Setback setback
	Gate    []workspace.GateOutput
	Skills  []string
	// Later lists the commands that are not in this job's gate, but will run on the final merge.
	Later []string
}

func (b *briefer) workBrief(ctx context.Context, j *job, seat string, continued bool) (workspace.Brief, error) {
	p := j.space.Packet()
	d := workData{
		jobContext: b.contextOf(ctx, p, j, seat), Earlier: j.head.Tree != j.base.Tree, Kept: j.mergeFix.Kept,
		Strict: b.start.Options.Strict, Setback: j.setback, Gate: p.Gate(j.setback.Gate),
	}
	if last := b.log.Job(j.Job).LastGate(); d.Gate == nil && last.Colour == journal.Red && last.Tree == j.head.Tree {
		// A retry begins with no gate of its own, so the executor is shown the red one from before the retry.
		d.Gate = p.Gate(last)
	}
	if continued {
		return p.Brief(j.workKind().reworkBrief, d)
	}
	for i, merged := range d.Parts[:len(j.parts)] {
		d.Parts[i].Diff = b.diff(ctx, p, merged.ID, merged.Base, merged.Head)
	}
	if own := b.commandsFor(j); j.workKind().inFiles {
		whole := b.checks.Expected(b.agreed.plan, check.Whole(), check.AnyFiles)
		d.Later = slices.DeleteFunc(whole, func(command string) bool { return slices.Contains(own, command) })
	}
	if d.Squad != nil {
		d.Skills = p.Skills(d.Squad.Skills)
	}
	return p.Brief(j.workKind().brief, d)
}

// judgeData is what a verifier, a decider or a reviewer reads.
type judgeData struct {
	jobContext
	Others []string // the titles of the plan's other subtasks
	Gate   []workspace.GateOutput
	// Probes are the outputs of the commands with which the engine found something suspect in the job's tests.
	Probes []workspace.GateOutput
	// Mine says that the work is a fix which the user made by hand.
	Mine bool
	// Summary quotes the executor's latest reply.
	Summary string
	Diff    string
	Open    choices
	// Commit is set when the judge is to propose the commit's message.
	Commit *commitStyle
}

// commitStyle is the subjects of the project's latest commits.
type commitStyle struct{ Subjects []string }

// commitStyle returns recent commit subjects for a judge to imitate. It returns nil if the user has given the
// message.
func (b *briefer) commitStyle(ctx context.Context, p *workspace.Packet) *commitStyle {
	const shown = 8
	if b.start.Options.Message != "" {
		return nil
	}
	style := &commitStyle{}
	if b.start.Head != "" {
		subjects, err := b.repo.Subjects(ctx, b.start.Head, shown)
		for _, subject := range subjects {
			style.Subjects = append(style.Subjects, sanitize.Line(subject, 100))
		}
		p.Must("", err)
	}
	return style
}

func (b *briefer) judgeData(ctx context.Context, p *workspace.Packet, j *job, seat string, gate *journal.Gate) judgeData {
	now := b.log.Job(j.Job)
	return judgeData{
		jobContext: b.contextOf(ctx, p, j, seat), Gate: p.Gate(gate), Mine: now.Retry.Mine && j.tries == 0,
		Summary: p.Quote("summary", "text", now.Summary),
	}
}

// verifyBrief shows the whole change or, to a verifier that has judged the job before, what changed since.
func (b *briefer) verifyBrief(
	ctx context.Context, j *job, member string, gate *journal.Gate, since *git.Snapshot,
) (workspace.Brief, error) {
	p := j.space.Packet()
	d := b.judgeData(ctx, p, j, roster.VerifierSeat, gate)
	d.Findings = b.toConfirm(j, member)
	// With no final review, this verifier is the last to see the whole change, so it proposes the commit message.
	if !b.shape.reviews && j.step == journal.StepExecute {
		d.Commit = b.commitStyle(ctx, p)
	}
	if !j.workKind().inFiles {
		since = nil // an answer has no diff, so it is judged whole each time
	}
	// A verifier that is asked again is not shown the warnings about tests that were already ruled justified.
	if since != nil {
		d.Flags = slices.DeleteFunc(slices.Clone(d.Flags), func(f journal.Flag) bool { return f.Ruling == journal.Justified })
	}
	d.Probes = p.Probes(d.Flags)
	if since != nil {
		d.Diff, d.Attempts = b.diff(ctx, p, "rework", *since, j.head), nil
		return p.Brief("reverify", d)
	}
	d.Diff = b.diff(ctx, p, "change", j.base, j.head)
	for _, s := range b.agreed.plan.Subtasks {
		if s.ID != j.subtask.ID && j.step == journal.StepExecute {
			d.Others = append(d.Others, s.ID+": "+s.Title)
		}
	}
	return p.Brief(j.workKind().verifyBrief, d)
}

// toConfirm returns the findings that the member must rule on: the open ones, and any that it raised in the review
// which this run fixes. It must confirm those itself, even if another verifier has called them fixed.
func (b *briefer) toConfirm(j *job, member string) []journal.Finding {
	given := givenFindings(b.log, j.Job)
	return slices.DeleteFunc(slices.Clone(b.log.Job(j.Job).Findings), func(f journal.Finding) bool {
		its := slices.ContainsFunc(given, func(g journal.Finding) bool { return g.ID == f.ID && g.By == member })
		return f.State != journal.Open && (f.State != journal.Fixed || !its)
	})
}

func (b *briefer) decideBrief(ctx context.Context, j *job, gate *journal.Gate, open choices) (workspace.Brief, error) {
	p := j.space.Packet()
	d := b.judgeData(ctx, p, j, roster.OrchestratorSeat, gate)
	d.Diff, d.Open = b.diff(ctx, p, "change", j.base, j.head), open
	return p.Brief("decide", d)
}

func (b *briefer) reviewBrief(ctx context.Context, j *job) (workspace.Brief, error) {
	p := j.space.Packet()
	d := b.judgeData(ctx, p, j, roster.OrchestratorSeat, b.log.Job(j.Job).LastGate())
	d.Diff, d.Commit = b.diff(ctx, p, "result", b.start.Base, j.head), b.commitStyle(ctx, p)
	return p.Brief("review", d)
}
