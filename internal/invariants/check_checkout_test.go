package invariants

import (
	"slices"
	"strings"
)

// Invariants 4 and 5: the owner's files.
const (
	saysApplied    rule = "4: status says applied, and the files lack the result"
	saysNotApplied rule = "4: status says not applied, and the files hold the result"
	applyFellShort rule = "4: apply succeeded, and the files lack the result"
	falseConflict  rule = "4: apply blames edits that the person never made"
	undoInexact    rule = "5: undo did not bring the bytes back"
	undoRefused    rule = "5: undo is refused, though nobody has touched the run's files"
	workTakenOut   rule = "5: earlier work was taken out unasked"
)

// checkApplied compares what the latest runs say with the marks of their results in the checkout.
func (m *model) checkApplied(c change) {
	byOthers := c.action.own || c.command.name == "undo" || c.run.reconciling || m.story.Hook != ""
	if len(c.changedFiles()) > 0 && byOthers {
		for _, r := range m.runs {
			r.disturbed = true
		}
	}
	present := c.after.marks()
	for _, r := range m.latestRuns() {
		if !r.status.hasResult() {
			continue
		}
		var missing []string
		for mark := range r.result {
			if !present[mark] {
				missing = append(missing, m.written[mark].file)
			}
		}
		applying := c.command.appliesToFiles() && r == c.run
		switch {
		case applying && c.command.succeeded() && missing != nil:
			m.violate(applyFellShort, "run %s, in %v", r.id, missing)
		case r.status.Applied && missing != nil:
			m.violate(saysApplied, "run %s, in %v", r.id, missing)
		// The files may also hold a subtask that has since been dropped, which an apply would take out.
		case !r.status.Applied && missing == nil && len(r.result) > 0 && len(r.dropped) == 0:
			m.violate(saysNotApplied, "run %s", r.id)
		}
		if applying && !m.run().disturbed && strings.Contains(c.command.stderr, "your own edits conflict") {
			m.violate(falseConflict, "run %s", r.id)
		}
	}
}

// checkUndo follows each file that a run writes, and holds an undo to the bytes that the file had before.
func (m *model) checkUndo(c change) {
	changed := c.changedFiles()
	for _, r := range m.runs {
		for _, path := range changed {
			if d := r.delivered[path]; d != nil && (c.action.own || r != c.run) {
				d.editedSince = true
			}
		}
	}
	delivered := c.run.delivered
	switch {
	case c.action.own:
	case c.command.name != "undo":
		for _, path := range changed {
			if delivered[path] == nil {
				delivered[path] = &overwrite{before: c.before[path]}
			}
			if hooksLine.MatchString(c.after[path]) {
				delivered[path].editedSince = true
			}
		}
	case c.command.code == 0:
		for path, d := range delivered {
			if !d.editedSince && c.after[path] != d.before {
				m.violate(undoInexact, "%s is %q, and was %q", path, c.after[path], d.before)
			}
		}
		for _, path := range changed {
			if delivered[path] == nil {
				m.violate(undoInexact, "it changed %s, which the run had not written", path)
			}
		}
		clear(delivered)
	default:
		// An undo may be refused on another branch than the one that was written to.
		touched := slices.ContainsFunc(c.run.homes, func(h home) bool { return h.branch != c.gitAfter.branch })
		for _, d := range delivered {
			touched = touched || d.editedSince
		}
		if !touched {
			m.violate(undoRefused, "%s", c.command.stderr)
		}
	}
}
