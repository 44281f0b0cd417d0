package invariants

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
)

// Invariant 3: nothing that was written is dropped.
const (
	callLost          rule = "3: a member's work is in no file and no ref"
	ignoredLost       rule = "3: a member's ignored file is gone"
	handEditLost      rule = "3: the person's edit is in no file and no ref"
	checkoutLost      rule = "3: the person's own line left the checkout"
	outputLost        rule = "3: what a clean filter hides left the checkout, and is in no ref"
	onlyCopyForgotten rule = "3: clean --forget removed the only copy of some work"
	droppedUntold     rule = "3: work was not carried forward, and nobody was told where it is"
)

// keptMarks are those in the checkout, the worktrees and the history of every ref.
func (m *model) keptMarks() marks {
	kept := marksIn(m.git("log", "--all", "--patch", "-m", "--format="))
	maps.Copy(kept, readFiles(m.project).marks())
	// Only the worktrees themselves count. A brief that quotes a line does not keep it.
	worktrees, _ := filepath.Glob(m.path("state", "agent-team", "worktrees", "*", "*", ".git"))
	for _, link := range worktrees {
		maps.Copy(kept, readFiles(filepath.Dir(link)).marks())
	}
	return kept
}

// checkForgotten holds clean --forget to leaving a copy of all that was written in the run, or that it took out of
// the checkout. From then on that copy is the person's to lose.
func (m *model) checkForgotten(c change) {
	if c.command.kept == nil {
		return
	}
	kept := m.keptMarks()
	for _, mark := range slices.Sorted(maps.Keys(c.command.kept)) {
		if w := m.written[mark]; !kept[mark] && (w.run == c.run.id || mark == outputMark) {
			m.violate(onlyCopyForgotten, "%s %s", mark, w.file)
		}
	}
}

// checkNothingLost looks for every mark of the runs that are not forgotten.
func (m *model) checkNothingLost() {
	if m.driven != nil {
		return
	}
	kept := m.keptMarks()
	for _, mark := range slices.Sorted(maps.Keys(m.written)) {
		w := m.written[mark]
		switch {
		case kept[mark]:
			continue
		case w.run == "": // in the checkout, where checkCheckoutKept tells the product's doing from the person's
		case !slices.ContainsFunc(m.runs, func(r *run) bool { return r.id == w.run }):
			continue
		case w.byHand:
			m.violate(handEditLost, "%s in %s", mark, w.file)
		case filepath.Ext(w.file) == ".local":
			m.violate(ignoredLost, "%s in %s", mark, w.file)
		default:
			m.violate(callLost, "%s in %s", mark, w.file)
		}
		delete(m.written, mark)
	}
}

// checkCheckoutKept holds a command to leaving the person's lines, and to taking out work only when asked to.
func (m *model) checkCheckoutKept(c change) {
	if c.action.own {
		return
	}
	after := c.after.marks()
	for mark := range c.before.marks() {
		w, known := m.written[mark]
		switch {
		case after[mark]:
		case mark == outputMark:
			if !marksIn(m.git("log", "--glob=refs/team_*_originals_*", "--patch", "--format=", "HEAD"))[mark] {
				m.violate(outputLost, "the outputs of %s", notebookFile)
			}
		case mark == secretMark || known && w.run == "":
			m.violate(checkoutLost, "%s in %s", mark, w.file)
		}
	}
	if c.command.name == "undo" {
		return
	}
	for _, s := range c.is.Subtasks {
		file := fileOf(s.ID)
		if len(marksIn(c.before[file])) > 0 && len(marksIn(c.after[file])) == 0 {
			m.violate(workTakenOut, "%s, though the plan still has %s", file, s.ID)
		}
	}
}

var refPattern = regexp.MustCompile(`refs/team_[\w-]+`)

// marksToldOf are those in the refs that a command's output names.
func (m *model) marksToldOf(told outcome) marks {
	found := marks{}
	for _, ref := range refPattern.FindAllString(told.stderr+told.stdout, -1) {
		maps.Copy(found, m.marksAt(ref))
	}
	return found
}

// checkToldWhere holds a result to every line that a member wrote in its subtasks' own files. One that it lacks must
// be in a ref that the run has named.
func (m *model) checkToldWhere(c change, told outcome) {
	if !c.is.hasResult() {
		return
	}
	reachable := m.marksAt(c.is.Branch)
	maps.Copy(reachable, m.marksToldOf(told))
	for _, call := range m.calls {
		planned := slices.ContainsFunc(c.is.Subtasks, func(s subtaskStatus) bool { return s.ID == call.subtask })
		_, wrote := m.written[call.mark]
		wanted := call.run == c.run.id && planned && !slices.Contains(c.run.dropped, call.subtask)
		if wanted && wrote && !reachable[call.mark] {
			m.violate(droppedUntold, "%s, of the call %s", call.mark, call)
			delete(m.written, call.mark)
		}
	}
}
