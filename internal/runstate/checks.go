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
		if e.Gate.Colour == journal.Green || s.Status.Live() && !s.SteppedInSince(e.Seq) {
			return e.Gate
		}
		return nil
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

// ScriptOn returns how the script came out on the tree, if it has been run there.
func (s *State) ScriptOn(tree, script string) (journal.Repro, bool) {
	isIt := func(r journal.Repro) bool { return r.Tree == tree && r.Script == script && r.Status != journal.NotRun }
	for _, e := range slices.Backward(s.Events) {
		if i := slices.IndexFunc(e.Scripts, isIt); i >= 0 {
			return e.Scripts[i], true
		}
		for _, f := range e.Findings {
			if f.Repro != nil && isIt(*f.Repro) {
				return *f.Repro, true
			}
		}
	}
	return journal.Repro{}, false
}

// StoppedOn reports whether the run has ever stopped on this suspicion.
func (s *State) StoppedOn(suspicion string) bool {
	return slices.ContainsFunc(s.Events, func(e journal.Event) bool {
		return e.Type == journal.Ended && slices.Contains(e.Outcome.Suspicions, suspicion)
	})
}
