package task

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agent-team/internal/engine"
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

func (e *runner) setting() setting {
	return setting{
		Task: strings.TrimSpace(e.run.Task), Wishes: e.wishes(), Prefix: e.run.Prefix, Policies: e.run.Roster.Policies, Rules: e.rules,
		Gates: unscoped(e.trees.Project.Commands().Gates), Scoped: e.scopes(), Memory: e.memory,
	}
}

func (e *runner) wishes() []string {
	return engine.Look(e.run, func(s *runstate.State) []string { return s.Wishes })
}

// planning is the setting with the executors that a plan's tiers would reach.
func (e *runner) planning(p *workspace.Packet) setting {
	s := e.setting()
	s.RedBefore = slices.Concat(p.Gate(e.redBefore()), p.Gate(&journal.Gate{Checks: e.trees.Project.Dropped()}))
	s.Squads = e.selected
	if text := e.run.Earlier(); text != "" {
		s.After = p.Quote("earlier-run", "markdown", text)
	}
	past := e.pastRuns()
	for _, tier := range roster.Tiers() {
		if pick, err := e.calls.Staff(nil).Executor(tier, nil); err == nil {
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

func (e *runner) planDocument(p *plan.Plan) (string, error) {
	return render.Text("PLAN", struct {
		Task   string
		Wishes []string
		*plan.Plan
		Notes []journal.Finding
	}{strings.TrimSpace(e.run.Task), e.wishes(), p, e.run.Job(journal.Planning).OpenFindings()})
}

func (e *runner) specDocument(s plan.Subtask) (string, error) {
	return render.Text("SPEC", struct {
		plan.Subtask
		Gates []string
	}{s, e.subtaskGates(s)})
}

func (e *runner) planBrief(review *revision, problems error, continued bool) (workspace.Brief, error) {
	packet := e.space.Packet()
	data := struct {
		setting
		Continued bool
		Problems  error
		Audit     *journal.Verdict
		Note      string
		Plan      string
	}{setting: e.planning(packet), Continued: continued, Problems: problems}
	if review != nil && review.Plan != nil {
		data.Audit, data.Note, data.Plan = review.Audit, review.Note, planJSON(review.Plan)
	}
	return packet.Brief("plan", data)
}

func (e *runner) auditBrief(p *plan.Plan, continued bool) (workspace.Brief, error) {
	packet := e.space.Packet()
	return packet.Brief("audit", struct {
		setting
		Continued bool
		Plan      string
		Findings  []journal.Finding
	}{e.planning(packet), continued, planJSON(p), e.run.Job(journal.Planning).OpenFindings()})
}

// dossier is what a brief may say of one job. Each brief fills what its reader needs.
type dossier struct {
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

func (e *runner) dossier(p *workspace.Packet, j *job) dossier {
	now := e.run.Job(j.Job)
	d := dossier{setting: e.setting(), Setback: j.setback, Findings: now.OpenFindings(), Flags: now.Flags, Facts: j.facts}
	d.Kept = j.mend.Kept
	d.Notes, d.Mine = e.notes(j), now.Retry.Mine && j.tries == 0
	if j.step == journal.StepReconcile {
		d.Spec = p.Must(render.Text("reconcile-spec", struct {
			Parts []plan.Subtask
			Merge git.Merge
			Gates []string
		}{j.parts, j.conflicts, j.gates}))
	} else {
		d.Spec = p.Must(e.specDocument(j.subtask))
	}
	d.Squad, d.Fenced, d.Ticket = e.squadOf(j.subtask.Squad), e.fenced(), now.Ticket
	if clauses := squad.Clauses(e.plan.Contract, j.subtask); len(clauses) > 0 && e.fenced() {
		d.Contract = p.Must(e.contractDocument(clauses))
		p.File("CONTRACT.md", d.Contract)
	} else if len(e.plan.Contract) > 0 && !e.fenced() {
		d.Contract = p.Must(e.contractDocument(e.plan.Contract))
	}
	d.Plan = p.Must(e.planDocument(e.plan))
	d.SpecFile, d.PlanFile = p.File("SPEC.md", d.Spec), p.File("PLAN.md", d.Plan)
	return d
}

func (e *runner) notes(j *job) []string {
	return engine.Look(e.run, func(s *runstate.State) []string { return s.NotesFor(j.Job) })
}

func (e *runner) diff(ctx context.Context, p *workspace.Packet, name string, from, to git.Snapshot) string {
	if from.Tree == to.Tree {
		return ""
	}
	return p.Quote(name+".diff", "diff", p.Must(e.run.Repo.Diff(ctx, from.Commit, to.Commit, git.ForReading)))
}

func (e *runner) part(p *workspace.Packet, s plan.Subtask) part {
	now := e.run.Job(journal.JobID(s.ID))
	return part{Subtask: s, Job: now, Said: p.Quote(s.ID+".summary", "text", now.Summary)}
}

func (e *runner) workBrief(ctx context.Context, j *job, continued bool) (workspace.Brief, error) {
	p := j.space.Packet()
	d := e.dossier(p, j)
	d.Continued, d.Earlier, d.Gate = continued, j.head.Tree != j.base.Tree, p.Gate(j.setback.Gate)
	if last := e.run.Job(j.Job).LastGate(); d.Gate == nil && last.Colour == journal.Red && last.Tree == j.head.Tree {
		d.Gate = p.Gate(last) // of the round before a retry
	}
	switch {
	case continued && j.isQuestion():
		return p.Brief("reanswer", d)
	case continued:
		return p.Brief("rework", d)
	}
	for _, s := range j.parts {
		merged := e.part(p, s)
		merged.Diff = e.diff(ctx, p, s.ID, merged.Base, merged.Head)
		d.Parts = append(d.Parts, merged)
	}
	for _, id := range j.subtask.DependsOn {
		s, _ := e.plan.Subtask(id)
		d.Parts = append(d.Parts, e.part(p, s))
	}
	if j.isQuestion() {
		return p.Brief("answer", d)
	}
	if text := e.run.Earlier(); text != "" && e.quick() {
		d.After = p.Quote("earlier-run", "markdown", text)
	}
	if d.Squad != nil {
		d.Skills = p.Skills(d.Squad.Skills)
	}
	return p.Brief("execute", d)
}

// verifyBrief shows the whole change or, to a verifier that has judged the job before, what changed since.
func (e *runner) verifyBrief(ctx context.Context, j *job, gate *journal.Gate, since *git.Snapshot) (workspace.Brief, error) {
	p := j.space.Packet()
	d := e.dossier(p, j)
	d.Gate, d.Summary = p.Gate(gate), p.Quote("summary", "text", e.run.Job(j.Job).Summary)
	if j.isQuestion() {
		return p.Brief("verify-answer", d)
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
		d.Diff = e.diff(ctx, p, "rework", *since, j.head)
		return p.Brief("reverify", d)
	}
	d.Diff = e.diff(ctx, p, "change", j.base, j.head)
	d.Plan = p.Quote("plan", "markdown", d.Plan)
	return p.Brief("verify", d)
}

func (e *runner) decideBrief(ctx context.Context, j *job, gate *journal.Gate, open choices) (workspace.Brief, error) {
	p := j.space.Packet()
	d := e.dossier(p, j)
	d.Gate, d.Summary, d.Open = p.Gate(gate), p.Quote("summary", "text", e.run.Job(j.Job).Summary), open
	d.Diff = e.diff(ctx, p, "change", j.base, j.head)
	return p.Brief("decide", d)
}

func (e *runner) reviewBrief(ctx context.Context, j *job) (workspace.Brief, error) {
	p, now := j.space.Packet(), e.run.Job(j.Job)
	d := dossier{setting: e.setting(), Findings: now.OpenFindings(), Flags: now.Flags, Diff: e.diff(ctx, p, "result", e.run.Base, j.head)}
	d.PlanFile = p.File("PLAN.md", p.Must(e.planDocument(e.plan)))
	d.Gate, d.Notes = p.Gate(now.LastGate()), e.notes(j)
	for _, s := range j.parts {
		d.Parts = append(d.Parts, part{Subtask: s, Job: e.run.Job(journal.JobID(s.ID))})
	}
	return p.Brief("review", d)
}
