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
func (rn *runner) finish(ctx context.Context) error {
	if err := rn.run.Conclude(rn.results[len(rn.results)-1].text); err != nil {
		return err
	}
	var doubts []string
	for i, link := range rn.chain.Links {
		if link.Review != nil && link.Review.RequirePass && !rn.results[i].passed {
			doubts = append(doubts, fmt.Sprintf("the review by the %s did not pass", link.Role))
		}
	}
	if !rn.changed() && len(doubts) > 0 {
		return engine.Halted(journal.Unverified, "%s", strings.Join(doubts, "; "))
	} else if !rn.changed() {
		return nil
	}
	gate, err := rn.finalGate(ctx)
	switch {
	case err != nil:
		return err
	case gate.Colour == journal.Red:
		return rn.refuse(gate)
	case gate.Colour != journal.Green:
		doubts = append(doubts, "the gate "+workspace.Trouble(gate))
	case len(gate.Checks) > 0:
		if err := rn.flag(ctx, gate); err != nil {
			return err
		}
	}
	leaks, err := rn.trees.Project.Leaks(ctx, rn.run.Base, rn.head) // no stage rules on these, so the user must
	if err != nil {
		return err
	}
	err = rn.delivery.Produce(ctx, rn.head, journal.Result{
		Message: rn.delivery.CommitMessage("", ""), Gates: gate.Ran(), Tolerated: gate.Commands(journal.RedBefore),
		Doubt: strings.Join(engine.Distinct(doubts, leaks, []string{rn.run.Doubt}), "; "),
	})
	if err != nil {
		return err
	}
	return rn.delivery.Deliver(ctx, rn.space)
}

// flag is the step that finds out whether the green gates run the work at all.
func (rn *runner) flag(ctx context.Context, gate *journal.Gate) error {
	_, err := engine.Effect{
		Name: "flags", Inputs: []string{rn.head.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			gates := workspace.Gates{Commands: gate.Ran(), Space: rn.space, Place: workspace.Place{Files: rn.head, Base: rn.run.Base}}
			flags, err := gates.Unexercised(ctx, rn.run.Base)
			return journal.Event{Type: journal.Flagged, Flags: flags}, err
		},
	}.Take(rn.whole())
	return err
}

func (rn *runner) changed() bool { return rn.head.Tree != rn.run.Base.Tree }

// gates are the project's, on the head. A command is tried on the base only once it is red, so that a green run pays for no baseline.
func (rn *runner) gates() workspace.Gates {
	gates := rn.trees.Project.Commands().Gates
	return workspace.Gates{
		Commands: engine.Distinct(workspace.Texts(gates.Subtask), workspace.Texts(gates.Integration)), Paths: roster.Scopes(gates.Subtask, gates.Integration),
		Space: rn.space, Place: workspace.Place{Files: rn.head, Base: rn.run.Base}, Clean: true, WithFound: true, WasRed: rn.space.WasRed,
	}
}

// finalGate has the last word on the files. One that was not green is tried again on each resume.
func (rn *runner) finalGate(ctx context.Context) (*journal.Gate, error) {
	gates := rn.gates()
	gates.Again = engine.Again{Tries: "final", If: func(event journal.Event) bool { return event.Gate.Colour != journal.Green }}
	return workspace.LastCheck(ctx, rn.whole(), gates, nil)
}

// refuse fails the run at a red gate. Reopening the work withdraws any unverified result from before a resume.
func (rn *runner) refuse(gate *journal.Gate) error {
	if _, err := rn.run.Append(journal.Event{Type: journal.Opened, Job: journal.Integration, Base: &rn.run.Base, Work: &git.Merge{Snapshot: rn.head}}); err != nil {
		return err
	}
	return engine.Halted(journal.Failed, "the gate is red: %s", workspace.Trouble(gate)).
		Hint("its output is in %s", rn.run.Path(gate.LastCheck().Log)).
		Hint("nothing was applied; the work is in %s", rn.run.JobRef(journal.Integration))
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
