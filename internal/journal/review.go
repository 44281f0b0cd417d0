package journal

import (
	"agent-team/internal/git"
)

// Review is the change that a review is of, and how it is to be checked. It is fixed at the start.
type Review struct {
	From        git.Snapshot `json:"from"` // an ancestor of To, so one ref keeps both
	To          git.Snapshot `json:"to"`
	Uncommitted bool         `json:"uncommitted,omitempty"` // To is a snapshot of the user's files
	Reviewers   int          `json:"reviewers"`
	Gates       bool         `json:"gates,omitempty"`
	Fix         bool         `json:"fix,omitempty"` // a quick run follows, to fix what it finds

	Assigned []string `json:"assigned,omitempty"` // the values of --assign, so that the board can ask for the same again
}

// ReviewGates is the job that runs a review's gates.
const ReviewGates JobID = ":gates"
