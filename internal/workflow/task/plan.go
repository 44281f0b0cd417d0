package task

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// planTries is how many answers the orchestrator gets to produce a valid plan: a first one, and two corrections.
const planTries = 3

const givenPlanKey = "given-plan"

// Given is the event that starts a run from the user's own plan. That plan is audited like any other.
func Given(p *plan.Plan) journal.Event {
	return journal.Event{Type: journal.Planned, Key: givenPlanKey, Job: journal.Planning, Plan: p, Text: describePlan("your plan", p)}
}

// draft is a plan and the member that wrote it, "" for the user.
type draft struct {
	*plan.Plan
	author string
}

func (pl *planner) firstPlan(ctx context.Context, scope engine.Scope) (draft, error) {
	given := engine.Look(pl.log, func(s *runstate.State) *plan.Plan {
		event, _ := s.Finished(givenPlanKey)
		return event.Plan
	})
	if given != nil {
		return draft{Plan: pl.assume(given)}, nil
	}
	return pl.askForPlan(ctx, scope, "", nil)
}

// askForPlan is the step that gets a valid plan from the orchestrator. If review is nil it asks for a first plan,
// and otherwise for a revision.
func (pl *planner) askForPlan(ctx context.Context, scope engine.Scope, planner string, review *revision) (draft, error) {
	return engine.Step[draft]{
		Name: "plan",
		Do: func(engine.Scope) (journal.Event, error) {
			var problems error
			var before *plan.Plan
			if review != nil {
				before = review.Plan
			}
			for n := 1; n <= planTries; n++ {
				reply, err := pl.calls.Call(ctx, scope.In("draft", n), "call", call.Call{
					Step: journal.StepPlan, Mode: backend.Consult, Space: pl.space, Place: workspace.Place{Files: pl.start.Base},
					Seat: givenTo(planner, roster.Staff.Orchestrator), Schema: plan.Schema(),
					Check: func(reply journal.Call) error {
						_, err := pl.readPlan(reply.Reply, before)
						return err
					},
					Brief: func(_ string, continued bool) (workspace.Brief, error) {
						return pl.briefs.planBrief(ctx, review, problems, continued)
					},
				})
				if err != nil {
					return journal.Event{}, err
				}
				planner = reply.Member
				var p *plan.Plan
				if p, problems = pl.readPlan(reply.Reply, before); problems == nil {
					return journal.Event{
						Type: journal.Planned, Plan: pl.assume(p), Call: &journal.Call{Member: planner}, Text: describePlan("plan by "+planner, p),
					}, nil
				}
				if _, err := scope.In("draft", n).Record("invalid", journal.Event{
					Type: journal.Warned, Text: fmt.Sprintf("the plan by %s is invalid: %v", planner, problems),
				}); err != nil {
					return journal.Event{}, err
				}
			}
			wrong := sanitize.Line(problems.Error(), 400)
			return journal.Event{}, engine.Halted(journal.Failed, "no valid plan after %d tries: %s", planTries, wrong).
				Offer(fail.Replan.On(pl.start.Run).Asking(fail.ForText), "have it planned again, with your advice")
		},
		Result: draftOf,
	}.Take(scope)
}

func (pl *planner) readPlan(reply string, before *plan.Plan) (*plan.Plan, error) {
	p, err := plan.ParseRevision(reply, before, pl.rules.MaxSubtasks)
	if err == nil && pl.start.Options.Unattended && len(p.Subtasks) == 0 {
		return nil, plan.Problems{"nobody can answer questions: make the likeliest assumptions, state them in the summary, and give subtasks"}
	}
	return p, err
}

// assume removes the plan's questions in an unattended run, where nobody can answer them. It adds them to the
// plan's summary, so that the report shows what was guessed.
func (pl *planner) assume(p *plan.Plan) *plan.Plan {
	if !pl.start.Options.Unattended || len(p.Questions) == 0 || len(p.Subtasks) == 0 {
		return p
	}
	guessed := *p
	guessed.Summary = strings.TrimSpace(p.Summary + "\n\nNobody could be asked, so the plan guesses at: " + strings.Join(p.Questions, " "))
	guessed.Questions = nil
	return &guessed
}

func draftOf(event journal.Event) draft { return draft{event.Plan, event.Call.Member} }

func describePlan(what string, p *plan.Plan) string {
	lines := []string{fmt.Sprintf("%s: %s", what, render.Count(len(p.Subtasks), "subtask"))}
	for _, answer := range p.AuditResponse {
		word := "rejects"
		if answer.Accepted {
			word = "accepts"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", word, sanitize.Flat(answer.Finding), sanitize.Flat(answer.Reason)))
	}
	for _, s := range p.Subtasks {
		line := fmt.Sprintf("%s (%s): %s", s.ID, s.Tier, sanitize.Line(s.Title, 100))
		if len(s.DependsOn) > 0 {
			line += ", after " + strings.Join(s.DependsOn, ", ")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

const planFile = "plan.json"

// writePlan saves plan.json, PLAN.md and each SPEC.md in the run's folder, and returns a digest of each.
func (pl *planner) writePlan(p *plan.Plan) (digests map[string]string, err error) {
	documents := map[string]string{planFile: planJSON(p) + "\n"}
	if documents["PLAN.md"], err = pl.briefs.planDocument(p); err != nil {
		return nil, err
	}
	for _, s := range p.Subtasks {
		if documents[filepath.Join("specs", s.ID, "SPEC.md")], err = pl.briefs.specDocument(s); err != nil {
			return nil, err
		}
	}
	digests = map[string]string{}
	for name, text := range documents {
		if err := pl.log.WriteFile(name, text); err != nil {
			return nil, err
		}
		digests[name] = engine.Digest(text)
	}
	return digests, nil
}
