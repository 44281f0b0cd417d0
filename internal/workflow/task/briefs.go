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

	// past caches what pastRuns returns.
	past *history.Stats
	// memory is the project's notes from earlier runs. It is empty unless rules.memory is on.
	memory string
}

// setting holds the facts about the run that every brief's template can use.
type setting struct {
	Task        string
	Wishes      []string
	Attachments []string
	Unattended  bool
	Prefix      string
	Policies    []string
	// Instructions are the roster's instructions for the seat of the member who reads the brief.
	Instructions []string
	Rules        roster.Rules
	// Repros says whether this run can run the scripts with which a judge proves a finding.
	Repros bool
	// Experiments is how many rounds of scripts a judge may have run before giving its verdict.
	Experiments int
	// Gates are the commands that any work must pass, whatever the plan says.
	Gates []string
	Tiers []tierHolder
	// Squads is set only in the briefs that plan, audit or assign blame.
	Squads []squad.Squad
	Scoped map[string]roster.Paths
	// After describes the earlier run that this one follows, or is "".
	After     string
	RedBefore []workspace.GateOutput
	Memory    string
}

type tierHolder struct {
	Tier roster.Tier
	roster.Member
	// Record is how the member has done at this tier in past runs. It is nil if there are too few to tell.
	Record *history.Executor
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

// planning returns the setting for the orchestrator and the auditor. It adds what they need to judge a plan, such
// as the gates that are red already and the executor of each tier.
func (b *briefer) planning(ctx context.Context, p *workspace.Packet, seats ...string) setting {
	s := b.setting(p, seats...)
	// Commands that were detected but not tried yet are listed too, so that planning need not wait for them to run.
	likely, err := b.checks.Likely(ctx)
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
		// The title only repeats words of the goal, so it is left out.
		s.Title = ""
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

// auditBrief returns the auditor's brief. If the auditor has read an earlier version of the plan, seen is that
// version, and the brief shows only what differs from it.
func (b *briefer) auditBrief(ctx context.Context, p, seen *plan.Plan) (workspace.Brief, error) {
	packet := b.space.Packet()
	data := struct {
		setting
		Continued bool
		Plan      string
		Findings  []journal.Finding
		Replan    *replan
		// Seams is true if the plan has a contract between squads, or has several squads and so may need one.
		Seams bool
	}{setting: b.planning(ctx, packet, roster.AuditorSeat), Plan: planJSON(p), Findings: b.log.Job(journal.Planning).OpenFindings()}
	data.Seams = len(p.Contract) > 0 || len(p.Squads) > 1 || len(data.Squads) > 1
	if seen != nil {
		data.Continued, data.Plan = true, planJSON(p.Since(seen))
	} else if before := engine.Look(b.log, (*runstate.State).Adopted); before != nil {
		data.Replan = b.replan(p.Compare(before))
	}
	return packet.Brief("audit", data)
}

// replan describes how a new plan differs from the one that it replaces.
type replan struct {
	plan.Changes
	// Done lists the subtasks that the new plan keeps unchanged and that have passed already.
	Done []string
}

func (b *briefer) replan(changes plan.Changes) *replan {
	unfinished := func(id string) bool { return !b.log.Job(journal.JobID(id)).Status.Passed() }
	return &replan{changes, slices.DeleteFunc(slices.Clone(changes.Kept), unfinished)}
}
