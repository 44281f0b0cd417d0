package pipeline

import (
	"context"
	"fmt"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow/memory"
)

// finish makes the last result the answer, and gates and delivers the files if any changed.
func (e *runner) finish(ctx context.Context) error {
	if err := e.run.Conclude(e.results[len(e.results)-1].text); err != nil {
		return err
	}
	var doubts []string
	for i, link := range e.chain.Links {
		if link.Review != nil && link.Review.RequirePass && !e.results[i].passed {
			doubts = append(doubts, fmt.Sprintf("the review by the %s did not pass", link.Role))
		}
	}
	if !e.changed() && len(doubts) > 0 {
		return engine.Halted(journal.Unverified, "%s", strings.Join(doubts, "; "))
	} else if !e.changed() {
		return nil
	}
	gate, err := e.finalGate(ctx)
	switch {
	case err != nil:
		return err
	case gate.Colour == journal.Red:
		return e.refuse(gate)
	case gate.Colour != journal.Green:
		doubts = append(doubts, "the gate "+workspace.Trouble(gate))
	case len(gate.Checks) > 0:
		if err := e.flag(ctx, gate); err != nil {
			return err
		}
	}
	leaks, err := e.trees.Project.Leaks(ctx, e.run.Base, e.head) // no stage rules on these, so the user must
	if err != nil {
		return err
	}
	err = e.delivery.Produce(ctx, e.head, journal.Result{
		Message: e.delivery.CommitMessage(""), Gates: gate.Ran(), Tolerated: gate.Commands(journal.RedBefore),
		Doubt: strings.Join(engine.Distinct(doubts, leaks, []string{e.run.Doubt}), "; "),
	})
	if err != nil {
		return err
	}
	return e.delivery.Deliver(ctx, e.space)
}

// flag is the step that finds out whether the green gates run the work at all.
func (e *runner) flag(ctx context.Context, gate *journal.Gate) error {
	_, err := engine.Effect{
		Name: "flags", Inputs: []string{e.head.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			gates := workspace.Gates{Commands: gate.Ran(), Space: e.space, Place: workspace.Place{Files: e.head, Base: e.run.Base}}
			flags, err := gates.Unexercised(ctx, e.run.Base)
			return journal.Event{Type: journal.Flagged, Flags: flags}, err
		},
	}.Take(e.whole())
	return err
}

func (e *runner) changed() bool { return e.head.Tree != e.run.Base.Tree }

// gates are the project's, on the head. A command is tried on the base only once it is red, so that a green run pays for no baseline.
func (e *runner) gates() workspace.Gates {
	gates := e.trees.Project.Commands().Gates
	return workspace.Gates{
		Commands: engine.Distinct(workspace.Texts(gates.Subtask), workspace.Texts(gates.Integration)), Paths: roster.Scopes(gates.Subtask, gates.Integration),
		Space: e.space, Place: workspace.Place{Files: e.head, Base: e.run.Base}, Clean: true, WithFound: true, WasRed: e.space.WasRed,
	}
}

// finalGate has the last word on the files. One that was not green is tried again on each resume.
func (e *runner) finalGate(ctx context.Context) (*journal.Gate, error) {
	gates := e.gates()
	gates.Again = engine.Again{Tries: "final", If: func(event journal.Event) bool { return event.Gate.Colour != journal.Green }}
	return workspace.LastCheck(ctx, e.whole(), gates, nil)
}

// refuse fails the run at a red gate. Reopening the work withdraws any unverified result from before a resume.
func (e *runner) refuse(gate *journal.Gate) error {
	if _, err := e.run.Append(journal.Event{Type: journal.Opened, Job: journal.Integration, Base: &e.run.Base, Work: &git.Merge{Snapshot: e.head}}); err != nil {
		return err
	}
	return engine.Halted(journal.Failed, "the gate is red: %s", workspace.Trouble(gate)).
		Hint("its output is in %s", e.run.Path(gate.LastCheck().Log)).
		Hint("nothing was applied; the work is in %s", e.run.JobRef(journal.Integration))
}

// lessons are what each stage said, and what the gates showed.
func lessons(s *runstate.State) memory.Lessons {
	chain := s.Pipeline()
	var l memory.Lessons
	var story []string
	for i, link := range chain.Links {
		job := s.Job(chain.Job(i))
		if reply := s.Last(chain.Job(i), journal.CallFinished).Call; job.Status == journal.Done {
			text, _ := cut(reply.Reply)
			l.Lines, story = append(l.Lines, link.Role+": "+text), append(story, "## "+link.Role+"\n"+text)
		} else if job.Status == journal.Failed {
			l.Lines = append(l.Lines, link.Role+" failed: "+job.Reason)
		}
		for _, f := range job.Findings {
			story = append(story, fmt.Sprintf("- %s, %s: %s", f.Weight(), f.State, f.Text))
		}
	}
	if len(story) == 0 {
		return l
	}
	for _, event := range s.Events {
		if event.Type == journal.Gated {
			story = append(story, event.Text)
		}
	}
	l.Story = strings.Join(engine.Distinct([]string{s.Start.Task}, story), "\n\n")
	return l
}
