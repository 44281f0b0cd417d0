package task

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/squad"
)

// briefer writes what members read.
type briefer struct {
	run    *engine.Run
	calls  *call.Caller
	trees  *workspace.Pool
	rules  roster.Rules
	shape  shape
	space  *workspace.Workspace
	agreed *agreement
	gates  *gatekeeper

	past   *history.Stats // see pastRuns
	memory string         // empty unless rules.memory is on
}

// setting is what any brief may say of the run.
type setting struct {
	Task      string
	Wishes    []string
	Prefix    string
	Policies  []string
	Rules     roster.Rules
	Gates     []string // the project's own
	Tiers     []tierHolder
	Squads    []squad.Squad // for a planner
	Scoped    map[string]roster.Paths
	After     string // the run that this one follows
	RedBefore []workspace.GateOutput
	Memory    string
}

type tierHolder struct {
	Tier roster.Tier
	roster.Member
	Record *history.Executor // nil with too few cases
}

func (b *briefer) setting() setting {
	return setting{
		Task: strings.TrimSpace(b.run.Task), Wishes: b.wishes(), Prefix: b.run.Prefix, Policies: b.run.Roster.Policies, Rules: b.rules,
		Gates: unscoped(b.trees.Project.Commands().Gates), Scoped: b.gates.scopes(), Memory: b.memory,
	}
}

func (b *briefer) wishes() []string {
	return engine.Look(b.run, func(s *runstate.State) []string { return s.Wishes })
}

// planning is the setting with the executors that a plan's tiers would reach.
func (b *briefer) planning(p *workspace.Packet) setting {
	s := b.setting()
	s.RedBefore = slices.Concat(p.Gate(b.gates.redBefore()), p.Gate(&journal.Gate{Checks: b.trees.Project.Dropped()}))
	s.Squads = b.agreed.selected
	if text := b.run.Earlier(); text != "" {
		s.After = p.Quote("earlier-run", "markdown", text)
	}
	past := b.pastRuns()
	for _, tier := range roster.Tiers() {
		if pick, err := b.calls.Staff(nil).Executor(tier, nil); err == nil {
			s.Tiers = append(s.Tiers, tierHolder{tier, pick.Member, past.Record(pick.Member.Name, tier)})
		}
	}
	return s
}

func planJSON(p *plan.Plan) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	_ = encoder.Encode(p) // strings and lists of them always encode
	return strings.TrimSpace(text.String())
}

func (b *briefer) planDocument(p *plan.Plan) (string, error) {
	return render.Text("PLAN", struct {
		Task   string
		Wishes []string
		*plan.Plan
		Notes []journal.Finding
	}{strings.TrimSpace(b.run.Task), b.wishes(), p, b.run.Job(journal.Planning).OpenFindings()})
}

func (b *briefer) specDocument(s plan.Subtask) (string, error) {
	return render.Text("SPEC", struct {
		plan.Subtask
		Gates []string
	}{s, b.gates.subtaskGates(s)})
}

func (b *briefer) planBrief(review *revision, problems error, continued bool) (workspace.Brief, error) {
	packet := b.space.Packet()
	data := struct {
		setting
		Continued bool
		Problems  error
		Audit     *journal.Verdict
		Note      string
		Plan      string
	}{setting: b.planning(packet), Continued: continued, Problems: problems}
	if review != nil && review.Plan != nil {
		data.Audit, data.Note, data.Plan = review.Audit, review.Note, planJSON(review.Plan)
	}
	return packet.Brief("plan", data)
}

func (b *briefer) auditBrief(p *plan.Plan, continued bool) (workspace.Brief, error) {
	packet := b.space.Packet()
	return packet.Brief("audit", struct {
		setting
		Continued bool
		Plan      string
		Findings  []journal.Finding
	}{b.planning(packet), continued, planJSON(p), b.run.Job(journal.Planning).OpenFindings()})
}

// briefData is what a brief may say of one job. Each brief fills what its reader needs.
type briefData struct {
	setting
	Continued bool
	Spec      string
	Plan      string
	SpecFile  string
	PlanFile  string
	Parts     []part
	Earlier   bool   // the directory holds an earlier attempt
	Kept      string // the ref of an earlier mend that the directory does not hold
	Setback   setback
	Gate      []workspace.GateOutput
	Findings  []journal.Finding // the open ones
	Flags     []journal.Flag
	Notes     []string // from the user
	Mine      bool     // the work is the user's own fix
	Facts     []string
	Probes    []workspace.GateOutput // the commands that raised flags
	Summary   string
	Diff      string

	Squad    *squad.Squad
	Fenced   bool
	Contract string // the clauses that concern it
	Skills   []string
	Ticket   *journal.Ticket

	Open choices
}

// part is another subtask's finished work.
type part struct {
	plan.Subtask
	runstate.Job
	Said string // its executor's summary
	Diff string
}

func (b *briefer) briefData(p *workspace.Packet, j *job) briefData {
	now := b.run.Job(j.Job)
	d := briefData{setting: b.setting(), Setback: j.setback, Findings: now.OpenFindings(), Flags: now.Flags, Facts: j.facts}
	d.Kept = j.mend.Kept
	d.Notes, d.Mine = b.notes(j), now.Retry.Mine && j.tries == 0
	if j.step == journal.StepReconcile {
		d.Spec = p.Must(render.Text("reconcile-spec", struct {
			Parts []plan.Subtask
			Merge git.Merge
			Gates []string
		}{j.parts, j.conflicts, j.gates}))
	} else {
		d.Spec = p.Must(b.specDocument(j.subtask))
	}
	d.Squad, d.Fenced, d.Ticket = b.agreed.squadOf(j.subtask.Squad), b.agreed.fenced(), now.Ticket
	if clauses := squad.Clauses(b.agreed.plan.Contract, j.subtask); len(clauses) > 0 && b.agreed.fenced() {
		d.Contract = p.Must(b.contractDocument(clauses))
		p.File("CONTRACT.md", d.Contract)
	} else if len(b.agreed.plan.Contract) > 0 && !b.agreed.fenced() {
		d.Contract = p.Must(b.contractDocument(b.agreed.plan.Contract))
	}
	d.Plan = p.Must(b.planDocument(b.agreed.plan))
	d.SpecFile, d.PlanFile = p.File("SPEC.md", d.Spec), p.File("PLAN.md", d.Plan)
	return d
}

func (b *briefer) notes(j *job) []string {
	return engine.Look(b.run, func(s *runstate.State) []string { return s.NotesFor(j.Job) })
}

func (b *briefer) diff(ctx context.Context, p *workspace.Packet, name string, from, to git.Snapshot) string {
	if from.Tree == to.Tree {
		return ""
	}
	return p.Quote(name+".diff", "diff", p.Must(b.run.Repo.Diff(ctx, from.Commit, to.Commit, git.ForReading)))
}

func (b *briefer) part(p *workspace.Packet, s plan.Subtask) part {
	now := b.run.Job(journal.JobID(s.ID))
	return part{Subtask: s, Job: now, Said: p.Quote(s.ID+".summary", "text", now.Summary)}
}

func (b *briefer) workBrief(ctx context.Context, j *job, continued bool) (workspace.Brief, error) {
	p := j.space.Packet()
	d := b.briefData(p, j)
	d.Continued, d.Earlier, d.Gate = continued, j.head.Tree != j.base.Tree, p.Gate(j.setback.Gate)
	if last := b.run.Job(j.Job).LastGate(); d.Gate == nil && last.Colour == journal.Red && last.Tree == j.head.Tree {
		d.Gate = p.Gate(last) // of the round before a retry
	}
	if continued {
		return p.Brief(j.craft().reworkBrief, d)
	}
	for _, s := range j.parts {
		merged := b.part(p, s)
		merged.Diff = b.diff(ctx, p, s.ID, merged.Base, merged.Head)
		d.Parts = append(d.Parts, merged)
	}
	for _, id := range j.subtask.DependsOn {
		s, _ := b.agreed.plan.Subtask(id)
		d.Parts = append(d.Parts, b.part(p, s))
	}
	if text := b.run.Earlier(); text != "" && !b.shape.plans {
		d.After = p.Quote("earlier-run", "markdown", text)
	}
	if d.Squad != nil {
		d.Skills = p.Skills(d.Squad.Skills)
	}
	return p.Brief(j.craft().brief, d)
}

// verifyBrief shows the whole change or, to a verifier that has judged the job before, what changed since.
func (b *briefer) verifyBrief(ctx context.Context, j *job, gate *journal.Gate, since *git.Snapshot) (workspace.Brief, error) {
	p := j.space.Packet()
	d := b.briefData(p, j)
	d.Gate, d.Summary = p.Gate(gate), p.Quote("summary", "text", b.run.Job(j.Job).Summary)
	if !j.craft().inFiles {
		since = nil // an answer has no diff, so it is judged whole each time
	}
	if since != nil { // a settled flag is no news
		d.Flags = slices.DeleteFunc(slices.Clone(d.Flags), func(f journal.Flag) bool { return f.Ruling == journal.Justified })
	}
	probes := &journal.Gate{}
	for _, f := range d.Flags {
		if f.Check != nil {
			probes.Checks = append(probes.Checks, *f.Check)
		}
	}
	if d.Probes = p.Gate(probes); since != nil {
		d.Diff = b.diff(ctx, p, "rework", *since, j.head)
		return p.Brief("reverify", d)
	}
	d.Diff = b.diff(ctx, p, "change", j.base, j.head)
	d.Plan = p.Quote("plan", "markdown", d.Plan)
	return p.Brief(j.craft().verifyBrief, d)
}

func (b *briefer) decideBrief(ctx context.Context, j *job, gate *journal.Gate, open choices) (workspace.Brief, error) {
	p := j.space.Packet()
	d := b.briefData(p, j)
	d.Gate, d.Summary, d.Open = p.Gate(gate), p.Quote("summary", "text", b.run.Job(j.Job).Summary), open
	d.Diff = b.diff(ctx, p, "change", j.base, j.head)
	return p.Brief("decide", d)
}

func (b *briefer) reviewBrief(ctx context.Context, j *job) (workspace.Brief, error) {
	p, now := j.space.Packet(), b.run.Job(j.Job)
	d := briefData{setting: b.setting(), Findings: now.OpenFindings(), Flags: now.Flags, Diff: b.diff(ctx, p, "result", b.run.Base, j.head)}
	d.PlanFile = p.File("PLAN.md", p.Must(b.planDocument(b.agreed.plan)))
	d.Gate, d.Notes = p.Gate(now.LastGate()), b.notes(j)
	for _, s := range j.parts {
		d.Parts = append(d.Parts, part{Subtask: s, Job: b.run.Job(journal.JobID(s.ID))})
	}
	return p.Brief("review", d)
}
