package invariants

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/testkit"
)

// ownSubject is that of every commit of the person's.
const ownSubject = "mine"

var otherGates = []gates{
	onMerge("forbid sloppy"),
	{Subtask: []gate{{Run: "forbid sloppy"}}},
	onMerge("check mend"),
	{},
	onMerge("build dist", "scan sloppy dist"),
	{Subtask: []gate{{Run: "forbid sloppy", Folder: "api"}}},
}

// scanTheBuild is the variant of a change of gates that adds one which reads another's output.
const scanTheBuild = 4

func (m *model) changeGates(s step) {
	m.gates = otherGates[s.Variant%len(otherGates)]
	m.note("the roster's gates are now %+v", m.gates)
	m.writeRoster(m.gates)
}

func (m *model) installLinter(step) {
	m.note("lint is installed")
	m.install("lint")
}

func (m *model) edit(s step) {
	choices := []string{notesFile, notesFile, "draft.txt", sharedFile, fileOf("a"), fileOf("b")}
	quality := "ok"
	if s.Variant >= 10 {
		quality = "red"
	}
	m.appendMark(m.project, choices[s.Variant%len(choices)], "", quality)
}

// leaveOldFile is the person's edit that makes a test of the suite fail, or mends that.
func leaveOldFile(quality string) func(*model, step) {
	return func(m *model, _ step) { m.appendMark(m.project, oldFile, "", quality) }
}

func (m *model) editWorktree(s step) {
	if dir := m.worktree(m.target(s)); dir != "" {
		m.appendMark(dir, fmt.Sprintf("aside%d.txt", m.handEdits), m.run().id, "ok")
	}
}

// appendMark is the person's edit of a file, in a run's worktree or, with no run, in the checkout.
func (m *model) appendMark(dir, file, run, quality string) string {
	m.handEdits++
	mark := fmt.Sprintf("mark.hand%d", m.handEdits)
	path := filepath.Join(dir, file)
	m.note("$ echo %s %s >>%s", mark, quality, path)
	testkit.WriteFile(m.t, path, read(path)+mark+" "+quality+"\n")
	m.written[mark] = write{run: run, file: file, byHand: true}
	return mark
}

// withoutHooks keeps the person's own git commands from the hooks, which would report what those may well read.
var withoutHooks = []string{"-c", "core.hooksPath=/dev/null"}

func (m *model) ownGit(args ...string) {
	m.note("$ git %s", strings.Join(args, " "))
	m.git(slices.Concat(withoutHooks, args)...)
}

func (m *model) commit(s step) {
	m.ownGit("add", "-A", "--", ".", ":!"+secretFile)
	if s.Variant%4 != 3 { // otherwise the change stays staged
		m.ownGit("commit", "-qm", ownSubject, "--allow-empty")
	}
}

// stash brings back what was stashed, where that cannot conflict, and otherwise stashes.
func (m *model) stash(step) {
	switch stashed := m.git("stash", "list") != ""; {
	case !stashed:
		m.ownGit("stash", "-q")
	case !isDirty(m) && m.git("rev-parse", "HEAD") == m.git("rev-parse", "stash^"):
		m.ownGit("stash", "pop", "-q")
	}
}

func (m *model) restore(s step) {
	m.ownGit("restore", ".")
	if s.Variant%2 == 1 {
		m.ownGit("clean", "-qfd", "-e", secretFile)
	}
}

// tryGit reports whether git did it. It refuses much of what would overwrite uncommitted work.
func (m *model) tryGit(args ...string) bool {
	out := m.execute(m.project, slices.Concat([]string{"git"}, withoutHooks, args)...)
	m.note("$ git %s (exit %d)", strings.Join(args, " "), out.code)
	return out.code == 0
}

// otherBranch is one that is not checked out. Odd variants prefer the latest that was named for a result.
func (m *model) otherBranch(s step) string {
	state := m.readGit()
	choices := []string{"main", "other"}
	if s.Variant%2 == 1 && len(m.branches) > 0 {
		choices = slices.Insert(choices, 0, m.branches[len(m.branches)-1])
	}
	usable := func(name string) bool { return name != state.branch && state.branches[name] != "" }
	return choices[slices.IndexFunc(choices, usable)]
}

// The variants of a switch that also commit a line on the new branch. One more goes to a result's branch.
const (
	withPrivateCommit = 4
	withRivalCommit   = 8 // to the end of the file of subtask a
)

func (m *model) switchBranch(s step) {
	if !m.tryGit("switch", "-q", m.otherBranch(s)) || s.Variant < withPrivateCommit {
		return
	}
	file := privateFile
	if s.Variant >= withRivalCommit {
		file = fileOf("a")
	}
	m.appendMark(m.project, file, "", "ok")
	m.ownGit("add", file)
	m.ownGit("commit", "-qm", ownSubject, file)
}

// reset moves another branch to this one's commit or, in the last variants, takes this one's last commit back.
func (m *model) reset(s step) {
	if s.Variant >= 8 {
		m.tryGit("reset", "-q", "--keep", "HEAD^")
		return
	}
	m.tryGit("branch", "-f", m.otherBranch(s), "HEAD")
}

func (m *model) merge(s step) {
	merged := m.tryGit("merge", "-q", "-m", ownSubject, m.otherBranch(s))
	if !merged && read(m.path("project/.git/MERGE_HEAD")) != "" {
		m.ownGit("merge", "--abort")
	}
}
