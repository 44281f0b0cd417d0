package invariants

import (
	"fmt"
	"slices"
	"strings"
)

// Invariants 4, 5 and 6: the owner's files and git.
const (
	saysApplied    rule = "4: status says applied, and the files lack the result"
	saysNotApplied rule = "4: status says not applied, and the files hold the result"
	applyFellShort rule = "4: apply succeeded, and the files lack the result"
	falseConflict  rule = "4: apply blames edits that the person never made"
	undoInexact    rule = "5: undo did not bring the bytes back"
	undoRefused    rule = "5: undo is refused, though nobody has touched the run's files"
	workTakenOut   rule = "5: earlier work was taken out unasked"
	gitChanged     rule = "6: the owner's git was changed"
	secretOnBranch rule = "6: an untracked file that no run changed is on a branch"
)

// checkApplied compares what the latest runs say with the marks of their results in the checkout.
func (m *model) checkApplied(c change) {
	if len(c.changedFiles()) > 0 && (c.action.own || c.command.name == "undo") {
		m.run().disturbed = true
	}
	present := c.after.marks()
	for _, r := range m.runs[max(0, len(m.runs)-2):] {
		if !r.status.hasResult() {
			continue
		}
		var missing []string
		own := 0
		for mark := range m.marksAt(r.status.Branch) {
			if m.written[mark].run != r.id {
				continue
			}
			own++
			if !present[mark] {
				missing = append(missing, m.written[mark].file)
			}
		}
		applying := c.command.name == "apply" && r == c.run
		switch {
		case applying && c.command.code == 0 && missing != nil:
			m.violate(applyFellShort, "run %s, in %v", r.id, missing)
		case r.status.Applied && missing != nil:
			m.violate(saysApplied, "run %s, in %v", r.id, missing)
		case !r.status.Applied && missing == nil && own > 0:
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
				delivered[path] = &delivery{before: c.before[path]}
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
		touched := false
		for _, d := range delivered {
			touched = touched || d.editedSince
		}
		if !touched {
			m.violate(undoRefused, "%s", c.command.stderr)
		}
	}
}

// ownersGit describes all of the repository that is not the runs'.
func (w *world) ownersGit() string {
	refs := slices.DeleteFunc(strings.Split(w.git("show-ref", "--head"), "\n"), func(line string) bool {
		return strings.Contains(line, " refs/team/") || strings.Contains(line, " refs/heads/team/")
	})
	return fmt.Sprintln(
		refs,
		w.git("ls-files", "--stage", "-v"),
		read(w.path("project/.git/HEAD")),
		read(w.path("project/.git/config")),
		read(w.path("project/.git/logs/refs/stash")),
		readFiles(w.path("project/.git/hooks")),
	)
}

func (m *model) checkOwnersGit(c change) {
	if c.action.own {
		return
	}
	if now := m.ownersGit(); now != c.gitBefore {
		m.violate(gitChanged, "it was\n%.600s\nand is\n%.600s", c.gitBefore, now)
	}
	if m.story.Secret && m.git("log", "--branches", "--format=%h", "--", secretFile) != "" {
		m.violate(secretOnBranch, "%s", secretFile)
	}
}
