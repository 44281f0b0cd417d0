package task

import (
	"cmp"
	"context"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/squad"
)

// agree plans and audits until there is a plan to execute: one with no open question and,
// with --approve, one that the user has accepted. Each replan starts this afresh.
func (e *runner) agree(ctx context.Context) (*plan.Plan, error) {
	if e.quick() {
		return e.quickPlan()
	}
	if engine.Look(e.run, func(s *runstate.State) bool { return s.Draft == nil }) {
		e.ahead.Expect(e.rules.MaxSubtasks, nil) // for the time that the planner thinks
	}
	if err := e.selectSquads(ctx); err != nil {
		return nil, err
	}
	top := e.run.Scope(journal.Planning)
	var d draft
	var err error
	if replans := engine.Look(e.run, func(s *runstate.State) []journal.Event { return s.Replans }); len(replans) > 0 {
		last := replans[len(replans)-1]
		top = top.In("replan", len(replans))
		d, err = e.askForPlan(ctx, top, "", &revision{Plan: last.Plan, Note: last.Steer.Text})
	} else {
		d, err = e.firstPlan(ctx, top)
	}
	for round, scope := 2, top; err == nil; round++ {
		var answer consent
		if d, answer, err = e.consult(ctx, scope, d); err != nil {
			break
		}
		if answer.note == "" {
			return e.adopt(ctx, scope, d, answer)
		}
		scope = top.In("round", round)
		if _, err = scope.Record("note", journal.Event{
			Type: journal.Wished, Steer: &journal.Steer{Text: answer.wish}, Text: "sent back by the user: " + plain.Line(answer.note, 500),
		}); err == nil {
			d, err = e.askForPlan(ctx, scope, d.author, &revision{Plan: d.Plan, Note: answer.wish})
		}
	}
	return nil, err
}

// consult takes a draft past the auditor and, where they must be asked, the user.
func (e *runner) consult(ctx context.Context, scope engine.Scope, d draft) (_ draft, answer consent, err error) {
	if len(d.Questions) > 0 { // first, since the answer may make the audit a waste
		if answer, err = e.askConsent(ctx, scope.In("questions", 1), d.Plan); err != nil || answer.note != "" {
			return d, answer, err
		}
		settled := *d.Plan
		if answer.edited != nil {
			settled = *answer.edited
		}
		settled.Questions = nil
		d.Plan = &settled
	}
	if d, err = e.audit(ctx, scope, d); err != nil || !e.run.Options.Approve && len(d.Questions) == 0 {
		return d, consent{}, err
	}
	answer, err = e.askConsent(ctx, scope, d.Plan)
	return d, answer, err
}

func (e *runner) adopt(ctx context.Context, scope engine.Scope, d draft, answer consent) (*plan.Plan, error) {
	event := journal.Event{Type: journal.Adopted, Plan: d.Plan}
	if answer.edited != nil {
		event.Plan, event.Text = answer.edited, describePlan("edited and approved by the user, after the audit", answer.edited)
	} else if answer.given {
		event.Text = "approved by the user"
	}
	adopted, err := engine.Step[agreement]{
		Name: "agreed",
		Do: func(engine.Scope) (journal.Event, error) {
			err := e.route(ctx, event.Plan, &event)
			return event, err
		},
		Result: func(event journal.Event) agreement { return agreement{event.Plan, event.Squads} },
	}.Take(scope)
	if err != nil {
		return nil, err
	}
	e.plan, e.squads = adopted.plan, adopted.squads
	return e.plan, cmp.Or(e.writePlan(e.plan), e.freeze())
}

// agreement is the plan that work is done under, with the squads that it uses.
type agreement struct {
	plan   *plan.Plan
	squads []squad.Squad
}
