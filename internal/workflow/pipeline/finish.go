package pipeline

import (
	"context"
	"fmt"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow/inspect"
	"agent-team/internal/workflow/memory"
)

// finish makes the last result the answer, and gates and delivers the files if any changed.
func (rn *runner) finish(ctx context.Context) error {
	if err := rn.log.Conclude(rn.results[len(rn.results)-1].text); err != nil {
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
	return rn.deliver(ctx, doubts)
}

// deliver checks the files and makes them the result. A flag that no reviewer has found justified is one more doubt.
func (rn *runner) deliver(ctx context.Context, doubts []string) error {
	// A gate that was not green is tried again on each resume.
	again := engine.Again{Tries: "final", If: func(event journal.Event) bool { return event.Gate.Colour != journal.Green }}
	gate, err := rn.checks.GateInForce(ctx, rn.whole(), rn.subject(), again, nil)
	if err != nil {
		return err
	}
	checked, err := rn.checks.Check(ctx, rn.subject())
	if err != nil {
		return err
	}
	if _, passed := checked.Pass(checked.NeededWaiver()); !passed {
		return rn.refuse(checked)
	}
	if err := rn.inspect(ctx, gate); err != nil {
		return err
	}
	for _, f := range rn.log.Job(journal.Integration).Flags {
		if f.Ruling == journal.Needed || f.Ruling == journal.Unjustified {
			doubts = append(doubts, "no reviewer has justified "+f.Kind+": "+f.Detail)
		}
	}
	if err := rn.checks.TryTolerated(ctx, rn.subject()); err != nil {
		return err
	}
	draft := deliver.Draft{Message: rn.delivery.CommitMessage("", ""), Doubts: doubts}
	if err := rn.delivery.Produce(ctx, checked, rn.head, draft); err != nil {
		return err
	}
	return rn.delivery.Deliver(ctx)
}

func (rn *runner) changed() bool { return rn.head.Tree != rn.start.Base.Tree }

func (rn *runner) subject() check.Subject {
	return check.Subject{Job: journal.Integration, Files: rn.head, Work: check.Whole()}
}

// inspect finds what the work so far did to its own tests and gates.
func (rn *runner) inspect(ctx context.Context, gate *journal.Gate) (err error) {
	rn.facts, err = rn.inspector.Flag(ctx, rn.whole(), inspect.Work{Subject: rn.subject(), From: rn.start.Base}, gate)
	return err
}

// refuse fails the run at a red check. Reopening the work withdraws any unverified result from before a resume.
func (rn *runner) refuse(checked check.Outcome) error {
	reopened := journal.Event{Type: journal.Opened, Job: journal.Integration, Base: &rn.start.Base, Work: &git.Merge{Snapshot: rn.head}}
	if _, err := rn.log.Append(reopened); err != nil {
		return err
	}
	halt := engine.Halted(journal.Failed, "%s", checked.Trouble())
	if culprit, isCommand := checked.Culprit(); isCommand {
		halt = halt.With(rn.log.OutputHint("its output", culprit.Log))
	}
	return halt.Hint("the refused work is in %s", rn.start.JobRef(journal.Integration)).
		With(retryHint(rn.start.Run, rn.chain))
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
