package journal

import (
	"fmt"

	"agent-team/internal/git"
)

// Review is the change that a review is of, and how it is to be checked. It is fixed at the start.
type Review struct {
	From        git.Snapshot `json:"from"` // an ancestor of To, so one ref keeps both
	To          git.Snapshot `json:"to"`
	Uncommitted bool         `json:"uncommitted,omitempty"` // To is a snapshot of the user's files
	Reviewers   int          `json:"reviewers"`
	Gates       bool         `json:"gates,omitempty"`
}

// ReviewGates is the job that runs a review's gates.
const ReviewGates JobID = ":gates"

// Reviewers are the jobs of a review's reviewers. There are never more of them than members.
func (s *State) Reviewers() []JobID {
	if s.Start.Review == nil || s.Roster == nil {
		return nil
	}
	jobs := make([]JobID, min(s.Start.Review.Reviewers, max(1, len(s.Roster.Members))))
	for i := range jobs {
		jobs[i] = JobID(fmt.Sprintf("reviewer-%d", i+1))
	}
	return jobs
}

// Last returns the job's latest event of this type, or the zero Event.
func (s *State) Last(job JobID, t Type) Event {
	for i := len(s.Events) - 1; i >= 0; i-- {
		if e := s.Events[i]; e.Job == job && e.Type == t {
			return e
		}
	}
	return Event{}
}
