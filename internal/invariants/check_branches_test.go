package invariants

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Invariants 4 and 6: the owner's git, and where a result goes in it.
const (
	branchFellShort rule = "4: a result was committed or pushed, and the branch lacks it"
	saysCommitted   rule = "4: status names a branch as the result's, and that lacks it"
	gitChanged      rule = "6: the owner's git was changed"
	secretOnBranch  rule = "6: an untracked file is on a branch"
	editOnBranch    rule = "6: a run's branch holds an edit that the person had not committed"
	wrongBranch     rule = "6: a run wrote to a branch that it was not started on"
	privateCommit   rule = "6: a result's branch holds the person's commits from another branch"
)

// checkOwnersGit allows a command only the commit, the branch or the push that the person has asked for.
func (m *model) checkOwnersGit(c change) {
	if c.action.own {
		return
	}
	before, after := c.gitBefore, c.gitAfter
	if after.rest != before.rest {
		m.violate(gitChanged, "it was\n%.600s\nand is\n%.600s", before.rest, after.rest)
	}
	if after.index != before.index && after.branches[after.branch] == before.branches[after.branch] {
		m.violate(gitChanged, "the index was\n%.600s\nand is\n%.600s", before.index, after.index)
	}
	for _, name := range slices.Sorted(maps.Keys(before.branches)) {
		if after.branches[name] == "" && name != valueOf(c.run.flags, "--branch") {
			m.violate(gitChanged, "the branch %s is gone", name)
		}
	}
	for name, tip := range after.branches {
		if tip != before.branches[name] && !c.mayMove(name) {
			m.violate(gitChanged, "the branch %s has moved", name)
		}
	}
	if c.command.name != "pr" && !maps.Equal(before.pushed, after.pushed) {
		m.violate(gitChanged, "the remote has %v", after.pushed)
	}
}

// checkBranchesPrivate reads whole histories, since a later commit may hide what an earlier one holds.
func (m *model) checkBranchesPrivate(c change) {
	state := fmt.Sprint(c.gitAfter.heads, c.gitAfter.pushed)
	if state == m.readBranches {
		return
	}
	m.readBranches = state
	const separator = "\x00"
	history := m.git("log", "--branches", "--patch", "-m", "--format=%x00%an%n%B")
	if m.story.Secret && strings.Contains(history, secretMark) {
		m.violate(secretOnBranch, "%s", secretFile)
	}
	for commit := range strings.SplitSeq(history, separator) {
		if !strings.HasPrefix(commit, "agent-team\n") { // the person has asked for every commit in their name
			continue
		}
		for _, added := range addedByHand.FindAllStringSubmatch(commit, -1) {
			if w, known := m.written[added[1]]; known && w.run == "" {
				m.violate(editOnBranch, "%s of %s", added[1], w.file)
			}
		}
	}
	if len(c.gitAfter.pushed) > 0 {
		history += m.git("--git-dir", m.path("remote"), "log", "--branches", "--patch", "-m")
	}
	if strings.Contains(history, ownersToken) {
		m.violate(secretCommitted, "the token")
	}
}

var addedByHand = regexp.MustCompile(`(?m)^\+(mark\.hand\d+)`)

func (c change) mayMove(branch string) bool {
	switch {
	case branch == c.gitAfter.branch:
		return c.command.has("--commit") || c.run.has("--commit")
	case c.command.name == "pr":
		return branch != "main" && branch != "other"
	default:
		return branch == valueOf(c.command.args, "--branch") || branch == valueOf(c.run.flags, "--branch")
	}
}

// checkDestination holds a delivery to the branch on which the person gave the command.
func (m *model) checkDestination(c change, d delivery) {
	if d.way == toFiles || d.way == toCommit {
		if !slices.ContainsFunc(c.run.homes, func(h home) bool { return h.branch == d.branch }) {
			m.violate(wrongBranch, "to %s on %s, and not on %s", d.way, d.branch, c.run.homes[0].branch)
		}
		return
	}
	if !d.files.marks().holds(c.run.result) {
		m.violate(branchFellShort, "%s of %s", d.way, d.branch)
	}
	args := []string{"log", "--format=%h", fmt.Sprintf("--grep=^%s$", ownSubject), d.commit, "--not"}
	for r := c.run; r != nil; r = r.after {
		for _, h := range r.homes {
			args = append(args, h.commit, c.gitBefore.branches[h.branch])
		}
		// The person may add to a branch that holds the work.
		if d.parent != "" && len(m.writtenIn(r, d.base.marks())) > 0 {
			args = append(args, d.parent)
		}
	}
	if commits := strings.Fields(m.git(nonEmpty(args...)...)); len(commits) > 0 {
		m.violate(privateCommit, "%s of %s has %v", d.way, d.branch, commits)
	}
}

// checkCommitted looks for the result on the branch where a command or the status says that it is.
func (m *model) checkCommitted(c change) {
	if c.run.gone || !c.is.hasResult() {
		return
	}
	lacks := func(branch string) bool { return !m.marksAt("refs/heads/" + branch).holds(c.run.result) }
	named := valueOf(c.command.args, "--branch")
	if c.command.name == "apply" && named != "" && c.command.code == 0 && lacks(named) {
		m.violate(branchFellShort, "%s", named)
	}
	if c.is.CommitBranch != "" && lacks(c.is.CommitBranch) {
		m.violate(saysCommitted, "%s", c.is.CommitBranch)
	}
}
