package invariants

import "slices"

// Invariant 2: what a result holds.
const (
	staleWork   rule = "2: the result lacks a subtask's current work"
	mendDropped rule = "2: the result lacks what was mended on an earlier merge"
)

// checkCurrentWork looks in the result for the last finished work on each subtask, and for earlier mends.
func (m *model) checkCurrentWork(c change, told outcome) {
	r := c.run
	if c.command.name == "retry" && (c.command.target == "integration" || c.command.target == "_run") {
		r.mends = nil // the person has asked for the merge to be made again
	}
	if !c.is.hasResult() {
		return
	}
	result := m.marksAt(c.is.Branch)
	ids := []string{"programmer", "tester"}
	if r.kind != pipeline {
		ids = nil
		for _, s := range c.is.Subtasks {
			ids = append(ids, s.ID)
		}
	}
	for _, id := range ids {
		mark := m.latestWork(r, id)
		if mark == "" || result[mark] {
			continue
		}
		// A strict round that falls short is set aside, in a ref that the run names.
		if !r.has("--strict") || !m.marksToldOf(told)[mark] {
			m.violate(staleWork, "%s of %s", mark, id)
		}
	}
	for _, mark := range r.mends {
		// A reconciler's mend that no longer merges may stay behind in a ref that the run names.
		if !result[mark] && (m.written[mark].byHand || !m.marksToldOf(told)[mark]) {
			m.violate(mendDropped, "%s", mark)
		}
	}
	r.mends = nil
	for mark := range result {
		if w := m.written[mark]; w.run == r.id && w.file == mendFile {
			r.mends = append(r.mends, mark)
		}
	}
}

// latestWork is the mark of the last call or fix by hand that the engine surely took for the subtask, or "".
func (m *model) latestWork(r *run, id string) string {
	fix := r.fixes[id]
	for _, c := range slices.Backward(m.calls) {
		if c.action < fix.action {
			break
		}
		if c.run == r.id && c.step == "execute" && c.subtask == id && c.ended && !c.cutOff {
			return c.mark
		}
	}
	return fix.mark
}
