package report

import (
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// Piece is a subtask as a reader of the change needs it: what was done, and what vouches for it.
type Piece struct {
	Subtask
	Said   string          // what was done or, until something is, what is to be done
	By     []string        // all who wrote it
	Checks []journal.Check // of its latest gate
}

func pieces(s *runstate.State, subtasks []Subtask) []Piece {
	var all []Piece
	for _, subtask := range subtasks {
		piece := Piece{Subtask: subtask}
		planned, _ := s.Plan.Subtask(subtask.ID)
		switch {
		case planned.Kind == plan.Question: // its answer has a place of its own
		case subtask.Summary != "":
			piece.Said = subtask.Summary
		case planned.Goal != planned.Title && planned.Goal != s.Start.Task:
			piece.Said = "to do: " + planned.Goal
		}
		job := s.Job(journal.JobID(subtask.ID))
		piece.By, piece.Checks = job.Authors(), job.LastGate().Checks
		if job.ByHand {
			piece.By = append(piece.By, "the user")
		}
		all = append(all, piece)
	}
	return all
}

// caveats are what a reader must know of the audit, which the report otherwise folds away.
func caveats(s *runstate.State) (lines []string) {
	if s.Start.Options.Quick {
		lines = append(lines, "a quick run has no audit and no final review")
	}
	for _, e := range s.Events {
		if e.Type == journal.Contested && e.Text != "" {
			lines = append(lines, e.Text)
		}
	}
	return lines
}

// Standing says how far the piece got, and on whose word.
func (p Piece) Standing() string {
	text := string(p.Status)
	switch {
	case p.Status == journal.Verified && p.Verifier != nil:
		text += " by " + *p.Verifier
	case p.Status == journal.Accepted:
		text += ", not verified"
	}
	if p.Reworks > 0 {
		text += " after " + render.Count(p.Reworks, "rework")
	}
	if p.Reason != "" {
		text += ": " + p.Reason
	}
	return text
}
