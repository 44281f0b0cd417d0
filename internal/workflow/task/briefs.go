package task

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
)

// briefer writes what members read.
type briefer struct {
	log    *engine.Journal
	start  *journal.Start
	repo   *git.Repo
	team   *roster.Roster
	world  engine.World
	calls  *call.Caller
	trees  *workspace.Pool
	rules  roster.Rules
	shape  shape
	space  *workspace.Workspace
	agreed *agreement
	gates  *gatekeeper
	checks *check.Checker

	past   *history.Stats // see pastRuns
	memory string         // empty unless rules.memory is on
}

// setting is what any brief may say of the run.
type setting struct {
	Task         string
	Wishes       []string
	Attachments  []string
	Unattended   bool
	Prefix       string
	Policies     []string
	Instructions []string // for the reader's seat alone
	Rules        roster.Rules
	Repros       bool     // a judge's scripts would be run
	Experiments  int      // how many rounds of them a judge may have
	Gates        []string // the project's own
	Tiers        []tierHolder
	Squads       []squad.Squad // for a planner
	Scoped       map[string]roster.Paths
	After        string // the run that this one follows
	RedBefore    []workspace.GateOutput
	Memory       string
}

type tierHolder struct {
	Tier roster.Tier
	roster.Member
	Record *history.Executor // nil with too few cases
}

func (b *briefer) setting(p *workspace.Packet, seats ...string) setting {
	gates := b.trees.Project.Commands().Gates
	s := setting{
		Task: strings.TrimSpace(b.start.Task), Wishes: b.wishes(), Prefix: b.start.Prefix, Policies: b.team.Policies, Rules: b.rules,
		Gates: b.checks.Expected(nil, check.Whole(), check.NoFiles), Scoped: roster.Scopes(gates.Subtask, gates.Integration),
		Memory:       b.memory,
		Instructions: b.team.Instructions.For(seats...), Repros: b.trees.NoRepros() == "",
		Experiments: b.checks.ExperimentRounds(),
		Attachments: p.Attachments(), Unattended: b.start.Options.Unattended,
	}
	if text := b.log.Earlier(); text != "" {
		s.After = p.Quote("earlier-run", "markdown", text)
	}
	return s
}

func (b *briefer) wishes() []string {
	return engine.Look(b.log, func(s *runstate.State) []string { return s.Wishes })
}

// planning is the setting with the executors that a plan's tiers would reach.
func (b *briefer) planning(ctx context.Context, p *workspace.Packet, seats ...string) setting {
	s := b.setting(p, seats...)
	likely, err := b.checks.Likely(ctx) // the planner does not wait for their trial
	s.Gates = engine.Distinct(s.Gates, likely)
	p.Must("", err)
	s.RedBefore = slices.Concat(p.Gate(b.gates.redBefore()), p.Gate(&journal.Gate{Checks: b.checks.Broken()}))
	s.Squads = b.agreed.selected
	past := b.pastRuns()
	for _, tier := range roster.Tiers() {
		if pick, err := b.calls.Staff(nil).Executor(tier, nil); err == nil {
			s.Tiers = append(s.Tiers, tierHolder{tier, pick.Member, past.Record(pick.Member.Name, tier)})
		}
	}
	return s
}

func planJSON[P *plan.Plan | plan.Revision](p P) string {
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
	}{strings.TrimSpace(b.start.Task), b.wishes(), p, b.log.Job(journal.Planning).OpenFindings()})
}

func (b *briefer) specDocument(s plan.Subtask) (string, error) {
	if strings.Contains(sanitize.Flat(s.Goal), strings.TrimSuffix(s.Title, "…")) {
		s.Title = "" // it was made of the goal
	}
	return render.Text("SPEC", struct {
		plan.Subtask
		Gates []string
	}{s, b.commandsOf(s)})
}

// commandsOf lists the commands that the subtask's gate may have. The subtask need not be of the agreed plan.
func (b *briefer) commandsOf(s plan.Subtask) []string {
	if !changesFiles(s) {
		return nil
	}
	return b.checks.Expected(&plan.Plan{Subtasks: []plan.Subtask{s}}, b.shape.extentOf(s), check.AnyFiles)
}

func (b *briefer) planBrief(ctx context.Context, review *revision, problems error, continued bool) (workspace.Brief, error) {
	packet := b.space.Packet()
	data := struct {
		setting
		Continued bool
		Problems  error
		Audit     *journal.Verdict
		Note      string
		Plan      string
	}{setting: b.planning(ctx, packet, roster.OrchestratorSeat, roster.PlannerSeat), Continued: continued, Problems: problems}
	if review != nil && review.Plan != nil {
		data.Audit, data.Note, data.Plan = review.Audit, review.Note, planJSON(review.Plan)
	}
	return packet.Brief("plan", data)
}

// auditBrief shows the plan or, to an auditor that has seen an earlier one, what differs from that.
func (b *briefer) auditBrief(ctx context.Context, p, seen *plan.Plan) (workspace.Brief, error) {
	packet := b.space.Packet()
	data := struct {
		setting
		Continued bool
		Plan      string
		Findings  []journal.Finding
		Replan    *replan
		Seams     bool // the plan has a contract, or needs one
	}{setting: b.planning(ctx, packet, roster.AuditorSeat), Plan: planJSON(p), Findings: b.log.Job(journal.Planning).OpenFindings()}
	data.Seams = len(p.Contract) > 0 || len(p.Squads) > 1 || len(data.Squads) > 1
	if seen != nil {
		data.Continued, data.Plan = true, planJSON(p.Since(seen))
	} else if before := engine.Look(b.log, (*runstate.State).Adopted); before != nil {
		data.Replan = b.replan(p.Compare(before))
	}
	return packet.Brief("audit", data)
}

// replan is what a new plan does with the work of the one before.
type replan struct {
	plan.Changes
	Done []string // those of the kept subtasks that have passed
}

func (b *briefer) replan(changes plan.Changes) *replan {
	unfinished := func(id string) bool { return !b.log.Job(journal.JobID(id)).Status.Passed() }
	return &replan{changes, slices.DeleteFunc(slices.Clone(changes.Kept), unfinished)}
}
