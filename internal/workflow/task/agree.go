package task

import (
	"cmp"
	"context"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
)

// planner gets a plan made, audited and agreed.
type planner struct {
	log      *engine.Journal
	start    *journal.Start
	repo     *git.Repo
	team     *roster.Roster
	requests *engine.Requests
	calls    *call.Caller
	trees    *workspace.Pool
	rules    roster.Rules
	shape    shape
	space    *workspace.Workspace
	agreed   *agreement
	checks   *check.Checker
	gates    *gatekeeper
	briefs   *briefer
	preparer *preparer

	// files caches the list that baseFiles returns.
	files []string
}

// agree plans and audits until there is a plan to execute: one with no open question and,
// with --approve, one that the user has accepted. Each replan starts this afresh.
func (pl *planner) agree(ctx context.Context) (*plan.Plan, error) {
	if !pl.shape.plans {
		return pl.quickPlan()
	}
	if engine.Look(pl.log, func(s *runstate.State) bool { return s.Draft == nil }) {
		// Worktrees are made in the background while the orchestrator writes the first plan.
		pl.preparer.ahead.Expect(pl.rules.MaxSubtasks, nil)
	}
	if err := pl.selectSquads(ctx); err != nil {
		return nil, err
	}
	top := pl.log.Scope(journal.Planning)
	var d draft
	var err error
	if replans := engine.Look(pl.log, func(s *runstate.State) []journal.Event { return s.Replans }); len(replans) > 0 {
		last := replans[len(replans)-1]
		top = top.In("replan", len(replans))
		d, err = pl.askForPlan(ctx, top, "", &revision{Plan: last.Plan, Note: last.Steer.Text})
	} else {
		d, err = pl.firstPlan(ctx, top)
	}
	for round, scope := 2, top; err == nil; round++ {
		var answer consent
		if d, answer, err = pl.consult(ctx, scope, d); err != nil {
			break
		}
		if answer.note == "" {
			return pl.adopt(ctx, scope, d, answer)
		}
		scope = top.In("round", round)
		if _, err = scope.Record("note", journal.Event{
			Type: journal.Wished, Steer: &journal.Steer{Text: answer.fullNote}, Text: "sent back by the user: " + sanitize.Line(answer.note, 500),
		}); err == nil {
			d, err = pl.askForPlan(ctx, scope, d.author, &revision{Plan: d.Plan, Note: answer.fullNote})
		}
	}
	return nil, err
}

// consult has a draft plan audited. It also asks the user, if the plan has questions or the run has --approve.
func (pl *planner) consult(ctx context.Context, scope engine.Scope, d draft) (_ draft, answer consent, err error) {
	// The plan's questions are asked before the audit, because the answers may lead to a different plan.
	if len(d.Questions) > 0 {
		if answer, err = pl.askConsent(ctx, scope.In("questions", 1), d.Plan); err != nil || answer.note != "" {
			return d, answer, err
		}
		settled := *d.Plan
		if answer.edited != nil {
			settled = *answer.edited
		}
		settled.Questions = nil
		d.Plan = &settled
	}
	if d, err = pl.audit(ctx, scope, d); err != nil || !pl.start.Options.Approve && len(d.Questions) == 0 {
		return d, consent{}, err
	}
	answer, err = pl.askConsent(ctx, scope, d.Plan)
	return d, answer, err
}

func (pl *planner) adopt(ctx context.Context, scope engine.Scope, d draft, answer consent) (*plan.Plan, error) {
	event := journal.Event{Type: journal.Adopted, Plan: d.Plan}
	if answer.edited != nil {
		event.Plan, event.Text = answer.edited, describePlan("edited and approved by the user, after the audit", answer.edited)
	} else if answer.given {
		event.Text = "approved by the user"
	}
	adopted, err := engine.Step[adoption]{
		Name: "agreed",
		Do: func(engine.Scope) (journal.Event, error) {
			if answer.edited != nil || d.author == "" {
				if err := pl.redraw(scope, event.Plan); err != nil {
					return event, err
				}
			}
			err := pl.route(ctx, event.Plan, &event)
			return event, err
		},
		Result: func(event journal.Event) adoption { return adoption{event.Plan, event.Squads} },
	}.Take(scope)
	if err != nil {
		return nil, err
	}
	pl.agreed.plan, pl.agreed.squads = adopted.plan, adopted.squads
	_, err = pl.writePlan(pl.agreed.plan)
	return pl.agreed.plan, cmp.Or(err, pl.writeContract())
}

// adoption is a plan with the squads that it uses.
type adoption struct {
	plan   *plan.Plan
	squads []squad.Squad
}
