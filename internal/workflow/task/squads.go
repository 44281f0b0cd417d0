package task

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/squad"
)

// selectSquads is the step that chooses which of the roster's squads fit the task. It calls no model.
func (pl *planner) selectSquads(ctx context.Context) error {
	selected, err := engine.Step[[]squad.Squad]{
		Name: "squads",
		Do: func(engine.Scope) (journal.Event, error) {
			files, err := pl.baseFiles(ctx)
			if err != nil {
				return journal.Event{}, err
			}
			selection, err := squad.Select(pl.team, pl.start.Task, files, pl.start.Options.Squads)
			for _, warning := range selection.Warnings {
				err = cmp.Or(err, pl.log.Say(journal.Warned, journal.Planning, "%s", warning))
			}
			event := journal.Event{Type: journal.Noted, Squads: selection.Squads}
			// The message gives only the names. The command team squad explain shows why each squad was chosen.
			if len(selection.Squads) > 0 {
				event.Text = "squads that fit the task: " + strings.Join(squad.IDs(selection.Squads), ", ")
			}
			return event, err
		},
		Result: func(event journal.Event) []squad.Squad { return event.Squads },
	}.Take(pl.log.Scope(journal.Planning))
	pl.agreed.selected = selected
	for _, e := range engine.Look(pl.log, func(s *runstate.State) []journal.Event { return s.Events }) {
		if e.Type == journal.Redrawn {
			pl.agreed.selected = e.Squads
		}
	}
	return err
}

// redraw adopts the squads that the user has defined in their plan, for this plan and for later ones. Invalid
// squads are ignored here: layOut warns of them.
func (pl *planner) redraw(scope engine.Scope, p *plan.Plan) error {
	squads, err := squad.Redraw(pl.knownSquads(), p.Squads)
	if err != nil || len(squads) == 0 || !pl.rules.Squads {
		return nil
	}
	pl.agreed.selected = squads
	_, err = scope.Record("redrawn", journal.Event{Type: journal.Redrawn, Squads: squads})
	return err
}

// knownSquads returns the squads that the user's plan can refer to by id, to reuse their members and charters.
func (pl *planner) knownSquads() []squad.Squad {
	proposed := engine.Look(pl.log, func(s *runstate.State) []squad.Squad { return s.Last(journal.Planning, journal.Proposed).Squads })
	known := slices.Concat(proposed, pl.agreed.selected)
	for _, id := range pl.team.SquadIDs() {
		known = append(known, squad.Squad{ID: id, Squad: pl.team.Squads[id]})
	}
	return known
}

// baseFiles lists the files that the run starts from. The list is read once, and then cached.
func (pl *planner) baseFiles(ctx context.Context) (_ []string, err error) {
	if pl.files == nil {
		pl.files, err = pl.repo.Files(ctx, pl.start.Base.Commit)
	}
	return pl.files, err
}

// layOut assigns the plan's subtasks to squads. If they do not fit, the plan runs without squads, with a warning.
func (pl *planner) layOut(ctx context.Context, p *plan.Plan) (squad.Routing, error) {
	draft := *p
	if !pl.rules.Squads {
		draft.Squads = nil
	}
	draft.Subtasks = slices.Clone(p.Subtasks)
	files, err := pl.baseFiles(ctx)
	if err != nil {
		return squad.Routing{}, err
	}
	routing, err := squad.Route(&draft, pl.agreed.selected, files)
	if err != nil {
		for i := range draft.Subtasks {
			draft.Subtasks[i].Squad = ""
		}
		warning := "the squads do not fit this plan, so it runs as one stream: " + err.Error()
		routing = squad.Routing{Plan: &draft, Warnings: []string{warning}}
	}
	if len(pl.trees.Project.Commands().Gates.Integration)+len(pl.start.Options.Tests) > 0 {
		routing.Warnings = slices.DeleteFunc(routing.Warnings, func(w string) bool { return w == squad.NoIntegration })
	}
	if len(pl.agreed.selected) < 2 && len(draft.Squads) == 0 {
		// At most one squad was selected, so the user needs no note on why the work is not divided among squads.
		routing.Notes = nil
	}
	return routing, nil
}

// route assigns the plan's subtasks to squads, and puts the outcome in the event that adopts the plan.
func (pl *planner) route(ctx context.Context, p *plan.Plan, event *journal.Event) error {
	routing, err := pl.layOut(ctx, p)
	for _, warning := range routing.Warnings {
		err = cmp.Or(err, pl.log.Say(journal.Warned, journal.Planning, "%s", warning))
	}
	event.Plan, event.Draft, event.Squads = routing.Plan, p, routing.Squads
	event.Text = strings.TrimSpace(strings.Join(append([]string{event.Text}, routing.Notes...), "\n"))
	return err
}

// writeContract saves the contract and the squads in the run's folder, if there are several squads. Both come from the
// event that adopted the plan, so a resume writes the same files.
func (pl *planner) writeContract() error {
	if !pl.agreed.fenced() {
		return nil
	}
	contract, err := pl.briefs.contractDocument(pl.agreed.plan.Contract)
	if err == nil {
		err = pl.log.WriteFile("CONTRACT.md", contract)
	}
	if err != nil {
		return err
	}
	squads, err := json.MarshalIndent(pl.agreed.squads, "", "  ")
	if err != nil {
		return err
	}
	return pl.log.WriteFile("squads.json", string(squads)+"\n")
}

func (b *briefer) contractDocument(clauses []plan.Clause) (string, error) {
	return render.Text("CONTRACT", clauses)
}
