package runstate

import (
	"slices"

	"agent-team/internal/journal"
)

// GateWith returns the latest gate on record with this key, if its outcome still stands.
func (s *State) GateWith(key string) *journal.Gate {
	for _, e := range slices.Backward(s.Events) {
		if e.Type != journal.Gated || e.Gate.Key != key {
			continue
		}
		if e.Gate.Colour == journal.Green || s.isFresh(e) {
			return e.Gate
		}
		return nil
	}
	return nil
}

// ChecksOn returns the commands of the latest gate on the tree, or nil if there is none.
func (s *State) ChecksOn(tree string) []journal.Check {
	for _, e := range slices.Backward(s.Events) {
		if e.Type == journal.Gated && e.Gate.Tree == tree {
			return e.Gate.Checks
		}
	}
	return nil
}

// SteppedInSince reports whether a person has had their turn since the event with this number.
// They may then have mended what is around a gate, so one that was not green must be run again.
func (s *State) SteppedInSince(seq int) bool {
	for _, e := range slices.Backward(s.Events) {
		if e.Seq <= seq {
			break
		}
		if e.Type == journal.Reopened || e.Type == journal.Replanned {
			return true
		}
	}
	return s.lastEnd > seq
}

// ScriptOn returns how the script came out on the tree, if it has been run there and that outcome still stands.
func (s *State) ScriptOn(tree, script string) (journal.Repro, bool) {
	for _, e := range slices.Backward(s.Events) {
		tried := slices.Clone(e.Scripts)
		for _, f := range e.Findings {
			if f.Repro != nil && e.Type == journal.Tested {
				tried = append(tried, *f.Repro)
			}
		}
		for _, r := range tried {
			if r.Tree == tree && r.Script == script && r.Status != journal.NotRun {
				return r, r.Is(journal.Passes) || r.Is(journal.NotReproduced) || s.isFresh(e)
			}
		}
	}
	return journal.Repro{}, false
}

// isFresh reports whether a failure that the event records may be taken as it is.
func (s *State) isFresh(e journal.Event) bool { return s.Status.Live() && !s.SteppedInSince(e.Seq) }

// StoppedOn reports whether the run has ever stopped on this suspicion.
func (s *State) StoppedOn(suspicion string) bool {
	return slices.ContainsFunc(s.Events, func(e journal.Event) bool {
		return e.Type == journal.Ended && slices.Contains(e.Outcome.Suspicions, suspicion)
	})
}
