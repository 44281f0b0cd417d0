package runstate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

func (s *State) addDelivery(d *journal.Delivery) {
	s.InFlight = nil
	switch {
	case d == nil: // it was refused, and nothing was written
	case d.Of.Commit == "":
		s.Applied, s.Commit, s.Committed = nil, "", 0
		s.Brought, s.reconciled = nil, false
	default:
		s.Applied = append(s.Applied, *d)
		s.addBrought(d.Part)
		merge := s.Job(journal.Applying).Status
		s.reconciled = s.reconciled || s.Reconciling && (merge == journal.Verified || merge == journal.Unverified)
	}
}

// addBrought notes the work of the subtasks that a delivery's Part names, or of all when that is "".
func (s *State) addBrought(part string) {
	if s.adopted == nil {
		return
	}
	brought := map[journal.JobID]git.Snapshot{}
	if part != "" {
		maps.Copy(brought, s.Brought)
	}
	named := strings.Split(part, ", ")
	for _, subtask := range s.adopted.Subtasks {
		if id := journal.JobID(subtask.ID); part == "" || slices.Contains(named, subtask.ID) {
			brought[id] = s.Job(id).Head
		}
	}
	s.Brought = brought
}

// Trail is all that the run may have left in the user's files.
func (s *State) Trail() git.Trail {
	trail := git.Trail{Head: s.Start.Head, Start: s.Start.Files(), Results: []git.Snapshot{s.Start.Base}}
	if s.Branch != nil {
		trail.Results = append(trail.Results, s.Branch.Snapshot)
	}
	for _, d := range s.Applied {
		write := git.Write{Before: d.Before, After: d.After, Of: d.Of, Originals: d.Originals}
		trail.Writes = append(trail.Writes, write)
	}
	return trail
}

// HasDelivery reports whether any work of the run could be in the user's files.
func (s *State) HasDelivery() bool { return s.Branch != nil || len(s.Applied) > 0 }

// Sighting is what the user's repository was seen to hold of a run.
type Sighting struct {
	Files     *git.Held
	Committed bool // the commit that --commit made is on a branch
	Branched  bool // the branch that the result was committed on still holds it
}

// Seen returns a copy of the state that answers from the sighting where the run's work is.
// Without one the answer is the journal's last word, which may be out of date.
func (s *State) Seen(sighting Sighting) *State {
	seen := *s
	seen.Held = sighting.Files
	if !sighting.Committed || !seen.Held.Is(s.lastDelivery().Of) {
		seen.Commit = ""
	}
	if !sighting.Branched {
		seen.Branching = nil
	}
	return &seen
}

// IsApplied reports whether the result, as it stands, is in the user's files.
func (s *State) IsApplied() bool {
	return s.Result != nil && s.holds(s.Result.Snapshot) && !s.NothingApplied()
}

// IsReconciled reports whether the user's files hold the work as the reconciler merged it with their own edits.
func (s *State) IsReconciled() bool { return s.reconciled && !s.NothingApplied() }

// Unreconciled returns a copy of the state for a place that has the result without the user's own edits.
func (s *State) Unreconciled() *State {
	apart := *s
	apart.reconciled = false
	return &apart
}

// IsBranched reports whether the result, as it stands, is committed on a branch of the user's.
func (s *State) IsBranched() bool {
	return s.Result != nil && s.Branching != nil && s.Branching.Of.Tree == s.Result.Tree
}

// PublicationOf returns the pull request that the run last pushed this branch to, or nil.
func (s *State) PublicationOf(branch string) *journal.Publication {
	for _, e := range slices.Backward(s.Events) {
		if e.Type == journal.Published && e.Publication.Branch == branch {
			return e.Publication
		}
	}
	return nil
}

// PullRequest returns that of the branch that the run last committed on, or nil.
// Once that branch is gone, as after a merge, it is the run's latest.
func (s *State) PullRequest() *journal.Publication {
	if s.Branching == nil || s.Publication == nil {
		return s.Publication
	}
	return s.PublicationOf(s.Branching.Name)
}

// NothingApplied reports whether the user's files hold none of the run's own work.
func (s *State) NothingApplied() bool {
	if len(s.Applied) > 0 && s.holds(s.lastDelivery().Of) { // even work that changes nothing
		return false
	}
	return s.showsNothing() && len(s.Held.Rewritten()) == 0
}

func (s *State) showsNothing() bool { return s.holds(s.Start.Files()) || s.holds(s.Start.Base) }

// AppliedPart names what the user's files hold of the run when that is neither its result nor nothing, or is "".
func (s *State) AppliedPart() string {
	switch last := s.lastDelivery(); {
	case s.IsApplied() || s.NothingApplied():
		return ""
	case s.holds(last.Of):
		return cmp.Or(last.Part, "an earlier result")
	case s.showsNothing():
		return ""
	default:
		return "a part of the result"
	}
}

func (s *State) holds(work git.Snapshot) bool {
	if s.Held != nil {
		return s.Held.Is(work)
	}
	return work.Tree == s.lastDelivery().Of.Tree
}

// lastDelivery is the last that was not undone or, with none, one that brought nothing.
func (s *State) lastDelivery() journal.Delivery {
	if len(s.Applied) == 0 {
		return journal.Delivery{Of: s.Start.Files()}
	}
	return s.Applied[len(s.Applied)-1]
}
