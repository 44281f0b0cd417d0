// Package discover has a member propose the commands of a project that the rules do not cover.
//
// A proposal is only a guess. Package check tries each command confined on the base, and keeps what works.
package discover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/store"
	"agent-team/internal/workflow"
)

const worktree = "_discover"

// surveyor finds the commands for one run.
type surveyor struct {
	calls  *call.Caller
	trees  *workspace.Pool
	repo   *git.Repo
	file   string // in the home, where the answer is remembered
	survey toolchain.Survey
}

// Commands is the step that adds a member's proposals to the commands that the run tries, if the project has CI or
// test files that the rules do not cover. It makes one call at most, and none while those files stay as they are.
func Commands(ctx context.Context, p workflow.Parts) error {
	survey, err := p.Trees.Project.Suggested(ctx)
	if err != nil || engine.Look(p.Run.Journal, hasBegun) {
		return err
	}
	_, err = Propose(ctx, p, survey)
	return err
}

// hasBegun reports whether any other call was made, after which new commands would come too late.
func hasBegun(s *runstate.State) bool {
	return slices.ContainsFunc(s.Events, func(e journal.Event) bool {
		return e.Type == journal.CallStarted && e.Job != journal.Discovering
	})
}

// Propose is Commands for this survey, and returns the proposals.
func Propose(ctx context.Context, p workflow.Parts, survey toolchain.Survey) ([]journal.Suggestion, error) {
	if len(survey.Uncovered) == 0 {
		return nil, nil
	}
	s := surveyor{
		calls: p.Calls, trees: p.Trees, repo: p.Run.Repo, survey: survey,
		file: filepath.Join(p.Run.World.Home.Project(p.Run.Project), "proposed.json"),
	}
	return engine.Step[[]journal.Suggestion]{
		Name:   "proposed",
		Do:     func(scope engine.Scope) (journal.Event, error) { return s.propose(ctx, scope) },
		Result: func(event journal.Event) []journal.Suggestion { return event.Suggestions },
	}.Take(p.Run.Scope(journal.Discovering))
}

// memory is a member's answer, and a digest of the files that it was about.
type memory struct {
	Version     int                  `json:"version"`
	Inputs      string               `json:"inputs"`
	Suggestions []journal.Suggestion `json:"suggestions"`
}

const memoryVersion = 1

func (s surveyor) propose(ctx context.Context, scope engine.Scope) (journal.Event, error) {
	var known memory
	inputs := s.digest(ctx)
	data, _ := os.ReadFile(s.file) // one that cannot be read is asked for again
	if json.Unmarshal(data, &known) == nil && known.Version == memoryVersion && known.Inputs == inputs {
		return journal.Event{Type: journal.Suggested, Suggestions: known.Suggestions}, ctx.Err()
	}
	reply, err := s.ask(ctx, scope)
	if halt, nobody := errors.AsType[*engine.Halt](err); nobody && halt.Status == journal.Unverified {
		return journal.Event{Type: journal.Warned, Text: "no member could read how the project is tested: " + halt.Reason}, nil
	}
	if err != nil {
		return journal.Event{}, err
	}
	proposed := readAnswer(reply.Reply, func(command string) bool { return toolchain.IsHarmless(command, s.reader(ctx)) })
	proposed = adopted(proposed, s.survey, s.reader(ctx))
	text := fmt.Sprintf("%s read how the project is tested, and proposes %s", reply.Member, render.Count(len(proposed), "command"))
	// An answer of no use is remembered too, so that it costs only this call.
	err = store.WriteJSON(s.file, memory{memoryVersion, inputs, proposed})
	return journal.Event{Type: journal.Suggested, Suggestions: proposed, Text: text}, err
}

func (s surveyor) reader(ctx context.Context) func(path string) string {
	return func(path string) string {
		data, _ := s.repo.ReadFile(ctx, s.trees.Project.Untouched().Commit, path) // a missing file says nothing
		return string(data)
	}
}

// digest changes with the files that a member would read, and with the kinds of test that are not covered.
// Another test of a known kind does not change it.
func (s surveyor) digest(ctx context.Context) string {
	var parts []string
	for _, name := range s.survey.Inputs {
		parts = append(parts, name, s.reader(ctx)(name))
	}
	var kinds []string
	for _, name := range s.survey.Uncovered {
		kinds = append(kinds, filepath.Ext(name))
	}
	slices.Sort(kinds)
	return engine.Digest(append(parts, slices.Compact(kinds)...)...)
}

func (s surveyor) ask(ctx context.Context, scope engine.Scope) (*journal.Call, error) {
	space := s.trees.Apart(worktree, journal.Discovering)
	defer func() { _ = space.Discard(context.WithoutCancel(ctx)) }() // team clean removes one that stays
	var asked string
	return s.calls.Call(ctx, scope, "call", call.Call{
		Step: journal.StepDiscover, Mode: backend.Consult, Unheard: journal.Unverified,
		Space: space, Place: workspace.Place{Files: s.trees.Project.Untouched()},
		Seat: func(staff roster.Staff) (roster.Pick, error) {
			pick, err := staff.Surveyor()
			if asked == "" {
				asked = pick.Member.Name
			}
			if err == nil && pick.Member.Name != asked { // the run can do without it, so it is not worth a second member
				err = fmt.Errorf("%s could not", asked)
			}
			return pick, err
		},
		Brief: func(string, bool) (workspace.Brief, error) {
			data := struct{ Inputs, Uncovered, Known []string }{few(s.survey.Inputs), few(s.survey.Uncovered), s.survey.Commands()}
			return space.Packet().Brief("discover", data)
		},
	})
}

func few(names []string) []string { return names[:min(len(names), 20)] }
