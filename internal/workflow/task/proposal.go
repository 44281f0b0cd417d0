package task

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
)

// propose records everything that the user would agree to by approving the plan, including the commands that will
// run. It returns that event, and the text that the user is shown.
func (pl *planner) propose(ctx context.Context, scope engine.Scope, p *plan.Plan) (journal.Event, string, error) {
	// The baseline detects the project's commands, so they can be listed only once it has ended.
	if err := pl.gates.awaitBaseline(ctx); err != nil {
		return journal.Event{}, "", err
	}
	terms := journal.Proposal{
		Setup: workspace.Texts(pl.trees.Project.Commands().Setup),
		Gates: pl.checks.Expected(nil, check.Whole(), check.AnyFiles),
	}
	proposed, err := engine.Step[journal.Event]{
		Name: "proposal", Inputs: slices.Concat(terms.Setup, terms.Gates, []string{""}),
		Do: func(engine.Scope) (journal.Event, error) {
			routing, err := pl.layOut(ctx, p)
			if err != nil {
				return journal.Event{}, err
			}
			terms.Notes = slices.Concat(routing.Notes, routing.Warnings)
			editable := *p
			if len(routing.Squads) > 0 || !pl.rules.Squads {
				editable.Squads = squad.Proposals(routing.Squads)
			}
			// The plan's files are not written a second time, because the user may be editing them.
			if earlier, written := scope.Finished("proposal"); written {
				terms.Files = earlier.Proposal.Files
			} else {
				terms.Files, err = pl.writePlan(&editable)
			}
			return journal.Event{
				Type: journal.Proposed, Plan: routing.Plan, Draft: &editable, Squads: routing.Squads, Proposal: &terms,
			}, err
		},
		Result: func(event journal.Event) journal.Event { return event },
	}.Take(scope)
	if err != nil {
		return proposed, "", err
	}
	packet := pl.space.Packet()
	data := struct {
		*journal.Proposal
		File, Plan, Contract, Contested string
		Squads                          []squad.Squad
		Specs                           []string
	}{
		Proposal: proposed.Proposal, Squads: proposed.Squads, Contested: engine.Look(pl.log, (*runstate.State).Contested),
		File: pl.log.Path("plan.json"), Plan: packet.Must(pl.briefs.planDocument(proposed.Plan)),
	}
	if clauses := proposed.Plan.Contract; len(clauses) > 0 {
		data.Contract = packet.Must(pl.briefs.contractDocument(clauses))
	}
	for _, s := range proposed.Plan.Subtasks {
		data.Specs = append(data.Specs, packet.Must(pl.briefs.specDocument(squad.WithoutClauses(s))))
	}
	brief, err := render.Text("approve", data)
	return proposed, brief, err
}

// withEditsInPlace adds to the user's reply any edits that they have made to plan.json in the run's folder. An edit
// to PLAN.md or a SPEC.md is an error: nothing reads those files, so it would otherwise be lost silently.
func (pl *planner) withEditsInPlace(reply string, shown *journal.Proposal) (string, error) {
	answer, err := pl.readWords(reply)
	if err != nil || answer.cancel {
		return reply, nil
	}
	for _, name := range slices.Sorted(maps.Keys(shown.Files)) {
		path := pl.log.Path(name)
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) || engine.Digest(string(data)) == shown.Files[name] {
			continue
		}
		if name != planFile {
			return "", fmt.Errorf("%s was edited, but it only shows the plan; make the change in %s or in a note, and delete that file",
				path, pl.log.Path(planFile))
		}
		// A plan in the reply itself takes precedence over the edited file.
		if answer.edited != nil {
			continue
		}
		text, unreadable := sanitize.Read(bytes.NewReader(data), plan.MaxBytes)
		if err = cmp.Or(err, unreadable); err == nil {
			_, _, err = plan.ParseWhole(text, pl.rules.MaxSubtasks)
		}
		if err != nil {
			return "", fmt.Errorf("%s was edited, and is not a valid plan: %w", path, err)
		}
		reply = text
		if answer.note != "" {
			reply, err = render.Text("edited-plan", struct{ Text, Plan string }{"revise " + answer.note, text})
		}
		if err != nil {
			return "", err
		}
	}
	return reply, nil
}
