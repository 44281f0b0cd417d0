package report

import (
	"fmt"
	"strings"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// Review is what a review has found so far. Its keys stand beside those of a Status.
type Review struct {
	Base      string     `json:"base"` // the commit that the change is compared with
	Head      string     `json:"head"`
	Asked     int        `json:"reviewers_asked"`
	Reviewers []Reviewer `json:"reviewers"` // those who gave a verdict
	Absences  []string   `json:"absences"`  // why others did not
	Gates     []Check    `json:"gates"`
	Blocking  int        `json:"blocking"`
	Findings  []Finding  `json:"findings"`
	FixRun    *string    `json:"fix_run"` // the run that --fix started
}

// Reviewer is a member who gave a verdict.
type Reviewer struct {
	Member  string `json:"member"`
	Verdict string `json:"verdict"`
}

func newReview(change journal.Review) *Review {
	return &Review{
		Base: change.From.Commit, Head: change.To.Commit, Asked: change.Reviewers,
		Reviewers: []Reviewer{}, Absences: []string{}, Gates: []Check{}, Findings: []Finding{},
	}
}

// EmptyReview is the status of a review that had nothing to look at. It has every key of any other, but no run was recorded.
type EmptyReview struct {
	Status
	Run *string `json:"run"`
}

// EmptyReviewOf returns the status of a review that would have begun with start.
func EmptyReviewOf(start journal.Start, reason string) EmptyReview {
	return EmptyReview{Status: Status{
		Kind: start.Kind, Status: journal.Done, Reason: reason, Task: start.Task, Project: start.Project, Started: time.Now().UTC(),
		CostUSD: new(0.0), CostComplete: true, Review: newReview(*start.Review),
		Subtasks: []Subtask{}, Squads: []Squad{}, Tickets: []Ticket{}, Hints: []string{},
	}}
}

// ReviewOf returns the review's findings, merged, or nil for a run of another kind.
func ReviewOf(s *runstate.State) *Review {
	change := s.Start.Review
	if change == nil {
		return nil
	}
	r := newReview(*change)
	r.FixRun = orNull(s.FixRun)
	if gate := s.Last(journal.ReviewGates, journal.Gated).Gate; gate != nil {
		for _, check := range gate.Checks {
			r.Gates = append(r.Gates, checkOf(s, check))
		}
	}
	for _, check := range r.Gates {
		if check.Colour == journal.Red {
			text := fmt.Sprintf("%s (output: %s)", check.ending, check.Log)
			r.Findings = merge(r.Findings, []journal.Finding{{By: "gate", Blocking: true, Text: text}})
		}
	}
	for _, job := range s.Reviewers() {
		if v := s.Last(job, journal.Judged).Verdict; v != nil {
			r.Reviewers = append(r.Reviewers, Reviewer{v.Member, v.Word})
			r.Findings = merge(r.Findings, s.Job(job).OpenFindings())
		} else if why := s.Job(job).Reason; why != "" {
			r.Absences = append(r.Absences, job.String()+": "+why)
		}
	}
	rank(r.Findings)
	for _, f := range r.Findings {
		if f.Blocking {
			r.Blocking++
		}
	}
	return r
}

// Coverage says, a line each, who and what has looked at the change, and who could not.
func (r *Review) Coverage() (lines []string) {
	var verdicts []string
	for _, reviewer := range r.Reviewers {
		verdicts = append(verdicts, fmt.Sprintf("%s (%s)", reviewer.Member, reviewer.Verdict))
	}
	if len(verdicts) > 0 {
		lines = append(lines, render.Count(len(r.Findings), "finding")+"; reviewed by "+strings.Join(verdicts, ", "))
		if len(verdicts) < r.Asked {
			lines = append(lines, fmt.Sprintf("only %d of %d reviewers gave a verdict", len(verdicts), r.Asked))
		}
		lines = append(lines, r.Absences...)
	}
	for _, check := range r.Gates {
		lines = append(lines, fmt.Sprintf("gate %s: %s", check.Colour, check.ending))
	}
	return lines
}
