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
	Earlier bool   // the directory holds an earlier attempt
	Kept    string // the ref of an earlier mend that the directory does not hold
	Strict  bool   // minor findings are to be mended too
	Setback setback
	Gate    []workspace.GateOutput
	Skills  []string
	Later   []string // the commands that only the merged work meets
}

func (b *briefer) workBrief(ctx context.Context, j *job, seat string, continued bool) (workspace.Brief, error) {
	p := j.space.Packet()
	d := workData{
		jobContext: b.contextOf(ctx, p, j, seat), Earlier: j.head.Tree != j.base.Tree, Kept: j.mend.Kept,
		Strict: b.start.Options.Strict, Setback: j.setback, Gate: p.Gate(j.setback.Gate),
	}
	if last := b.log.Job(j.Job).LastGate(); d.Gate == nil && last.Colour == journal.Red && last.Tree == j.head.Tree {
		d.Gate = p.Gate(last) // of the round before a retry
	}
	if continued {
		return p.Brief(j.craft().reworkBrief, d)
	}
	for i, merged := range d.Parts[:len(j.parts)] {
		d.Parts[i].Diff = b.diff(ctx, p, merged.ID, merged.Base, merged.Head)
	}
	if own := b.commandsFor(j); j.craft().inFiles {
		whole := b.checks.Expected(b.agreed.plan, check.Whole(), check.AnyFiles)
		d.Later = slices.DeleteFunc(whole, func(command string) bool { return slices.Contains(own, command) })
	}
	if d.Squad != nil {
		d.Skills = p.Skills(d.Squad.Skills)
	}
	return p.Brief(j.craft().brief, d)
}

// judgeData is what a verifier, a decider or a reviewer reads.
type judgeData struct {
	jobContext
	Others  []string // the titles of the plan's other subtasks
	Gate    []workspace.GateOutput
	Probes  []workspace.GateOutput // the commands that raised flags
	Mine    bool                   // the work is the user's own fix
	Summary string                 // the executor's latest
	Diff    string
	Open    choices
	Commit  *commitStyle // set when the judge is to propose the commit's message
}

// commitStyle is the subjects of the project's latest commits.
type commitStyle struct{ Subjects []string }

// commitStyle returns nil when the user has given the message.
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
	if !b.shape.reviews && j.step == journal.StepExecute { // it is the last to see the whole change
		d.Commit = b.commitStyle(ctx, p)
	}
	if !j.craft().inFiles {
		since = nil // an answer has no diff, so it is judged whole each time
	}
	if since != nil { // a settled flag is no news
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
	return p.Brief(j.craft().verifyBrief, d)
}

// toConfirm are the open findings, and those that the member found in a review and only another has called fixed.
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
