package task

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/squad"
)

// propose records all that the user would agree to with the plan, and returns it as the text of their request.
func (pl *planner) propose(ctx context.Context, scope engine.Scope, p *plan.Plan) (string, error) {
	commands := pl.trees.Project.Commands()
	terms := journal.Proposal{
		Setup: workspace.Texts(commands.Setup),
		Gates: engine.Distinct(workspace.Texts(commands.Gates.Subtask), workspace.Texts(commands.Gates.Integration)),
	}
	proposed, err := engine.Step[journal.Event]{
		Name: "proposal", Inputs: slices.Concat(terms.Setup, terms.Gates, []string{""}),
		Do: func(engine.Scope) (journal.Event, error) {
			routing, err := pl.layOut(ctx, p)
			terms.Notes = slices.Concat(routing.Notes, routing.Warnings)
			return journal.Event{Type: journal.Proposed, Plan: routing.Plan, Squads: routing.Squads, Proposal: &terms}, err
		},
		Result: func(event journal.Event) journal.Event { return event },
	}.Take(scope)
	if err != nil {
		return "", err
	}
	packet := pl.space.Packet()
	data := struct {
		*journal.Proposal
		File, Plan, Contract, Contested string
		Squads                          []squad.Squad
		Specs                           []string
	}{
		Proposal: proposed.Proposal, Squads: proposed.Squads, Contested: engine.Look(pl.run, (*runstate.State).Contested),
		File: pl.run.Path("plan.json"), Plan: packet.Must(pl.briefs.planDocument(proposed.Plan)),
	}
	if clauses := proposed.Plan.Contract; len(clauses) > 0 {
		data.Contract = packet.Must(pl.briefs.contractDocument(clauses))
	}
	for _, s := range proposed.Plan.Subtasks {
		data.Specs = append(data.Specs, packet.Must(pl.briefs.specDocument(s)))
	}
	return render.Text("approve", data)
}
