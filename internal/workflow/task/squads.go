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
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// selectSquads is the step that chooses squads from the library, with no model.
func (e *runner) selectSquads(ctx context.Context) error {
	selected, err := engine.Step[[]squad.Squad]{
		Name: "squads",
		Do: func(engine.Scope) (journal.Event, error) {
			files, err := e.baseFiles(ctx)
			if err != nil {
				return journal.Event{}, err
			}
			selection, err := squad.Select(e.run.Roster, e.run.Task, files, e.run.Options.Squads)
			for _, warning := range selection.Warnings {
				err = cmp.Or(err, e.run.Say(journal.Warned, journal.Planning, "%s", warning))
			}
			text := "squads: " + strings.Join(squad.IDs(selection.Squads), ", ")
			if len(selection.Squads) < 2 {
				text = "one stream of work: " + selection.Reason
			}
			return journal.Event{Type: journal.Noted, Squads: selection.Squads, Text: strings.Join(append([]string{text}, selection.Evidence...), "\n")}, err
		},
		Result: func(event journal.Event) []squad.Squad { return event.Squads },
	}.Take(e.run.Scope(journal.Planning))
	e.selected = selected
	return err
}

// baseFiles lists the user's files, once for selection and routing.
func (e *runner) baseFiles(ctx context.Context) (_ []string, err error) {
	if e.files == nil {
		e.files, err = e.run.Repo.Files(ctx, e.run.Base.Commit)
	}
	return e.files, err
}

// route lays the plan out over the squads, and fills in the event that adopts it. A plan that does not fit them runs whole as one stream.
func (e *runner) route(ctx context.Context, p *plan.Plan, event *journal.Event) error {
	draft := *p
	if !e.rules.Squads {
		draft.Squads = nil
	}
	draft.Subtasks = slices.Clone(p.Subtasks)
	files, err := e.baseFiles(ctx)
	if err != nil {
		return err
	}
	routing, err := squad.Route(&draft, e.selected, files)
	if err != nil {
		for i := range draft.Subtasks {
			draft.Subtasks[i].Squad = ""
		}
		routing = squad.Routing{Plan: &draft, Warnings: []string{"the squads do not fit this plan, so it runs as one stream: " + err.Error()}}
	}
	for _, warning := range routing.Warnings {
		if warning == squad.NoIntegration && len(e.trees.Project.Commands().Gates.Integration) > 0 {
			continue
		}
		if err := e.run.Say(journal.Warned, journal.Planning, "%s", warning); err != nil {
			return err
		}
	}
	if len(e.selected) < 2 && len(draft.Squads) == 0 {
		routing.Notes = nil // selection has said why there is one stream
	}
	event.Plan, event.Draft, event.Squads = routing.Plan, p, routing.Squads
	event.Text = strings.TrimSpace(strings.Join(append([]string{event.Text}, routing.Notes...), "\n"))
	return nil
}

// fenced reports whether squads work side by side. One alone only staffs the run.
func (e *runner) fenced() bool { return len(e.squads) > 1 }

func (e *runner) squadOf(id string) *squad.Squad {
	if i := slices.IndexFunc(e.squads, func(s squad.Squad) bool { return s.ID == id }); i >= 0 {
		return &e.squads[i]
	}
	return nil
}

// lane returns the squad's subtasks.
func (e *runner) lane(id string) []plan.Subtask {
	return slices.DeleteFunc(e.plan.Ordered(), func(s plan.Subtask) bool { return s.Squad != id || s.Kind == plan.Question })
}

// freeze writes the contract and the squads. Both come from the one event that adopted the plan.
func (e *runner) freeze() error {
	if !e.fenced() {
		return nil
	}
	contract, err := e.contractDocument(e.plan.Contract)
	if err == nil {
		err = e.run.WriteFile("CONTRACT.md", contract)
	}
	if err != nil {
		return err
	}
	squads, err := json.MarshalIndent(e.squads, "", "  ")
	if err != nil {
		return err
	}
	return e.run.WriteFile("squads.json", string(squads)+"\n")
}

func (e *runner) contractDocument(clauses []plan.Clause) (string, error) {
	return render.Text("CONTRACT", clauses)
}

// crewed is the staff with the job's squad, and the members who know its languages, put first.
func (e *runner) crewed(staff roster.Staff, j *job) roster.Staff {
	if j.step != journal.StepExecute {
		return staff
	}
	crew := squad.CrewFor(e.run.Roster, e.squadOf(j.subtask.Squad), j.subtask)
	if staff.Workers, staff.Reviewers = crew.Workers, crew.Reviewers; e.run.Job(j.Job).Ticket != nil {
		staff.Reviewers = engine.Distinct(crew.Testers, crew.Reviewers)
	}
	return staff
}
