package protocol

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/run"
	"agent-team/internal/squad"
)

// selectSquads is the step that chooses squads from the library, with no model.
func (e *engine) selectSquads(ctx context.Context) error {
	event, err := e.Scope(journal.Planning).Step("squads", func() (journal.Event, error) {
		files, err := e.baseFiles(ctx)
		if err != nil {
			return journal.Event{}, err
		}
		selection, err := squad.Select(e.Roster, e.Task, files, e.Options.Squads)
		for _, warning := range selection.Warnings {
			err = cmp.Or(err, e.Say(journal.Warned, journal.Planning, "%s", warning))
		}
		text := "squads: " + strings.Join(squad.IDs(selection.Squads), ", ")
		if len(selection.Squads) < 2 {
			text = "one stream of work: " + selection.Reason
		}
		return journal.Event{Type: journal.Noted, Squads: selection.Squads, Text: strings.Join(append([]string{text}, selection.Evidence...), "\n")}, err
	})
	e.selected = event.Squads
	return err
}

// baseFiles lists the user's files, once for selection and routing.
func (e *engine) baseFiles(ctx context.Context) (_ []string, err error) {
	if e.files == nil {
		e.files, err = e.Repo.Files(ctx, e.Base.Commit)
	}
	return e.files, err
}

// route lays the plan out over the squads, and fills in the event that adopts it. A plan that does not fit them runs whole as one stream.
func (e *engine) route(ctx context.Context, p *plan.Plan, event *journal.Event) error {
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
		if warning == squad.NoIntegration && len(e.Roster.Project.Gates.Integration) > 0 {
			continue
		}
		if err := e.Say(journal.Warned, journal.Planning, "%s", warning); err != nil {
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
func (e *engine) fenced() bool { return len(e.squads) > 1 }

func (e *engine) squadOf(id string) *squad.Squad {
	if i := slices.IndexFunc(e.squads, func(s squad.Squad) bool { return s.ID == id }); i >= 0 {
		return &e.squads[i]
	}
	return nil
}

// lane returns the squad's subtasks.
func (e *engine) lane(id string) []plan.Subtask {
	return slices.DeleteFunc(e.plan.Ordered(), func(s plan.Subtask) bool { return s.Squad != id || s.Kind == plan.Question })
}

// freeze writes the contract and the squads. Both come from the one event that adopted the plan.
func (e *engine) freeze() error {
	if !e.fenced() {
		return nil
	}
	contract, err := e.contractDocument(e.plan.Contract)
	if err == nil {
		err = e.WriteFile("CONTRACT.md", contract)
	}
	if err != nil {
		return err
	}
	squads, err := json.MarshalIndent(e.squads, "", "  ")
	if err != nil {
		return err
	}
	return e.WriteFile("squads.json", string(squads)+"\n")
}

func (e *engine) contractDocument(clauses []plan.Clause) (string, error) {
	return render.Text("CONTRACT", clauses)
}

// crewed is the staff with the job's squad, and the members who know its languages, put first.
func (e *engine) crewed(staff roster.Staff, j *job) roster.Staff {
	if j.step != journal.StepExecute {
		return staff
	}
	crew := squad.CrewFor(e.Roster, e.squadOf(j.subtask.Squad), j.subtask)
	if staff.Workers, staff.Reviewers = crew.Workers, crew.Reviewers; e.Job(j.Job).Ticket != nil {
		staff.Reviewers = run.Distinct(crew.Testers, crew.Reviewers)
	}
	return staff
}

// fence is the step that takes changes to other squads' files back out of the job's head. It returns their paths.
func (e *engine) fence(ctx context.Context, j *job, try run.Scope) ([]string, error) {
	if !e.fenced() || j.step != journal.StepExecute {
		return nil, nil
	}
	event, err := try.Step("fence", func() (journal.Event, error) {
		changes, err := e.Repo.Changes(ctx, j.base.Commit, j.head.Commit)
		if err != nil {
			return journal.Event{}, err
		}
		var files []string
		if j.subtask.Squad == "" { // only then do its lanes depend on the tree
			if files, err = e.Repo.Files(ctx, j.base.Commit); err != nil {
				return journal.Event{}, err
			}
		}
		lanes := squad.Lanes(e.squads, j.subtask, files)
		var paths []string
		for _, change := range changes {
			if owner := squad.Owner(e.squads, change.Path); owner != "" && !slices.Contains(lanes, owner) {
				paths = append(paths, change.Path)
			}
		}
		if len(paths) == 0 {
			return journal.Event{Type: journal.Noted}, nil
		}
		inside, err := e.Repo.Overlay(ctx, j.head.Commit, j.base.Commit, paths)
		if err == nil {
			err = e.keepWork(ctx, j.Job, inside)
		}
		return journal.Event{
			Type: journal.Saved, Work: new(asWork(inside)), Facts: paths,
			Text: fmt.Sprintf("fence: it changed %s, which another squad owns; that is taken out, and the attempt goes back", render.Few(paths)),
		}, err
	})
	if event.Work != nil {
		j.head = event.Work.Snapshot
	}
	return event.Facts, err
}
