package invariants

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"agent-team/internal/testkit"
)

// action is something that a person does.
type action struct {
	name     string
	weight   int // how often it is drawn
	possible func(*model) bool
	take     func(*model, step)
	own      bool // the person does it with an editor or git, so what it changes is not the product's doing
}

// While there is no run, only "run" is taken. Actions that need a live run weigh more, since they are seldom possible.
var actions = []action{
	{name: "resume", weight: 10, possible: inState("stopped", "unverified"), take: simply("resume")},
	{name: "run", weight: 1, possible: isOver, take: (*model).startRun},
	{name: "run --after", weight: 3, possible: isOver, take: (*model).followUp},
	{name: "queue", weight: 10, possible: canQueue, take: (*model).queue},
	{name: "review --fix", weight: 2, possible: canReview, take: (*model).reviewAndFix},
	{name: "resume earlier", weight: 10, possible: waitsForEarlier, take: onEarlier("resume")},
	{name: "let go", weight: 8, possible: isLive, take: (*model).letGo},
	{name: "stop", weight: 16, possible: isLive, take: (*model).stop},
	{name: "kill", weight: 12, possible: isLive, take: (*model).kill},
	{name: "hint", weight: 12, possible: hasHint, take: (*model).followHint},
	{name: "retry", weight: 6, possible: hasPlan, take: (*model).retry},
	{name: "retry --mine", weight: 5, possible: hasPlan, take: (*model).retryMine},
	{name: "accept", weight: 6, possible: hasTrouble, take: (*model).accept},
	{name: "replan", weight: 4, possible: hasPlan, take: (*model).replan},
	{name: "apply", weight: 5, possible: inState("done", "unverified"), take: simply("apply")},
	{name: "apply earlier", weight: 4, possible: hasEarlierResult, take: onEarlier("apply")},
	{name: "apply --commit", weight: 2, possible: isUnapplied, take: simply("apply", "--commit")},
	{name: "apply --reconcile", weight: 8, possible: isUnapplied, take: simply("apply", "--reconcile")},
	{name: "apply --branch", weight: 3, possible: hasResult, take: (*model).applyOnBranch},
	{name: "pr", weight: 4, possible: hasResult, take: (*model).openPullRequest},
	{name: "apply --partial", weight: 6, possible: inState("failed", "stopped"), take: simply("apply", "--partial")},
	{name: "undo", weight: 6, possible: hasDelivered, take: simply("undo")},
	{name: "clean", weight: 3, possible: isOver, take: simply("clean")},
	{name: "forget", weight: 2, possible: isOver, take: (*model).forgetLatest},
	{name: "forget earlier", weight: 2, possible: hasEarlier, take: (*model).forgetEarlier},
	{name: "change gates", weight: 3, possible: isOver, take: (*model).changeGates, own: true},
	{name: "install lint", weight: 4, possible: lacksLinter, take: (*model).installLinter, own: true},
	{name: "edit", weight: 4, possible: anyTime, take: (*model).edit, own: true},
	{name: "add failure", weight: 4, possible: hasSuite, take: leaveOldFile("stale"), own: true},
	{name: "mend failure", weight: 4, possible: hasSuite, take: leaveOldFile("ok"), own: true},
	{name: "edit worktree", weight: 2, possible: hasPlan, take: (*model).editWorktree, own: true},
	{name: "commit", weight: 3, possible: isDirty, take: (*model).commit, own: true},
	{name: "stash", weight: 2, possible: anyTime, take: (*model).stash, own: true},
	{name: "restore", weight: 2, possible: isDirty, take: (*model).restore, own: true},
	{name: "switch", weight: 4, possible: anyTime, take: (*model).switchBranch, own: true},
	{name: "reset", weight: 2, possible: anyTime, take: (*model).reset, own: true},
	{name: "merge", weight: 2, possible: anyTime, take: (*model).merge, own: true},
}

func actionNamed(name string) action {
	return actions[slices.IndexFunc(actions, func(a action) bool { return a.name == name })]
}

func anyTime(*model) bool { return true }

func hasSuite(m *model) bool { return m.gates.hasSuite() }

func isLive(m *model) bool { return m.run().status.live() }

func isOver(m *model) bool { return !isLive(m) }

func inState(states ...string) func(*model) bool {
	return func(m *model) bool { return slices.Contains(states, m.run().status.Status) }
}

func hasPlan(m *model) bool { return m.run().kind != pipeline && m.run().status.Kind != "review" }

func hasTrouble(m *model) bool { return hasUnpassed(m.run().status) }

func hasResult(m *model) bool { return m.run().status.hasResult() }

func isUnapplied(m *model) bool { return hasResult(m) && !m.run().status.Applied }

func hasEarlier(m *model) bool { return len(m.runs) > 1 && isOver(m) }

func (m *model) earlier() *run { return m.runs[len(m.runs)-2] }

func hasEarlierResult(m *model) bool { return hasEarlier(m) && m.earlier().status.hasResult() }

func waitsForEarlier(m *model) bool {
	return hasEarlier(m) && m.run().status.Queued && m.run().after == m.earlier()
}

func hasDelivered(m *model) bool { return isOver(m) && len(m.run().delivered) > 0 }

func hasHint(m *model) bool { return isOver(m) && len(hintedCommands(m.run().status)) > 0 }

func lacksLinter(m *model) bool {
	_, err := os.Lstat(m.path("bin", "lint"))
	return err != nil && isOver(m)
}

func isDirty(m *model) bool {
	return m.git("--no-optional-locks", "status", "--porcelain", "--", ".", ":!"+secretFile) != ""
}

// simply gives a command that needs nothing but the run.
func simply(command string, flags ...string) func(*model, step) {
	return func(m *model, _ step) {
		m.give(m.run(), append([]string{command, m.run().id}, flags...)...)
	}
}

func (m *model) letGo(step) {
	m.note("the held call goes on")
	m.release()
	m.settle()
}

func (m *model) stop(step) {
	m.interrupt(func() { m.give(m.run(), "stop", m.run().id) })
	if m.run().reconciling {
		// A commit that is made again has another id only if the clock has moved on to another second.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
}

func (m *model) kill(step) {
	m.note("$ kill -9 ENGINE")
	m.interrupt(m.killEngine)
}

// target is the subtask that the step names, or else the job that most needs a person.
func (m *model) target(s step) string {
	now := m.run().status
	named := func(sub subtaskStatus) bool { return sub.ID == s.Target }
	if s.Target == "integration" || s.Target == "_run" || slices.ContainsFunc(now.Subtasks, named) {
		return s.Target
	}
	for _, state := range []string{"failed", "working", "unverified"} {
		for _, sub := range now.Subtasks {
			if sub.Status == state {
				return sub.ID
			}
		}
	}
	if now.Status == "failed" || len(now.Subtasks) == 0 {
		return "integration"
	}
	return now.Subtasks[s.Variant%len(now.Subtasks)].ID
}

func (m *model) retry(s step) { m.give(m.run(), "retry", m.run().id, m.target(s)) }

func (m *model) accept(s step) {
	m.give(m.run(), "accept", m.run().id, m.target(s), "--reason", "it will do")
}

// retryMine mends a job as the reconciler or an executor would, and hands the fix in.
func (m *model) retryMine(s step) {
	r, target := m.run(), m.target(s)
	dir := m.worktree(target)
	if dir == "" {
		return
	}
	conflictMarkers := regexp.MustCompile(`(?m)^[<=>|]{7}.*\n`)
	for name, text := range readFiles(dir) {
		if conflictMarkers.MatchString(text) {
			testkit.WriteFile(m.t, filepath.Join(dir, name), conflictMarkers.ReplaceAllString(text, ""))
		}
	}
	file := mendFile
	if target != "integration" && target != "_run" {
		file = fileOf(target)
	}
	mark := m.appendMark(dir, file, r.id, "ok")
	m.give(r, "retry", r.id, target, "--mine")
	if m.command.code != wrongCall && file != mendFile {
		r.fixes[target] = fix{mark, m.actions}
	}
}

// worktree is "" when the job has none.
func (m *model) worktree(job string) string {
	return strings.TrimSpace(m.team("path", m.run().id, job).stdout)
}

// The variants of a replan.
const (
	addSubtask = iota
	changeGoal
	dropSubtask
	tightenTest
)

func (m *model) replan(s step) {
	r := m.run()
	earlier := r.plan
	subtasks := slices.Clone(earlier.Subtasks)
	last := len(subtasks) - 1
	chosen := max(0, slices.IndexFunc(subtasks, func(sub subtask) bool { return sub.ID == s.Target }))
	next := slices.Index(subtaskIDs, subtasks[last].ID) + 1
	switch variant := s.Variant % 4; {
	case variant == addSubtask && next < len(subtaskIDs):
		subtasks = append(subtasks, subtask{ID: subtaskIDs[next], Tool: "check"})
	case variant == dropSubtask && last > 0:
		r.dropped = append(r.dropped, subtasks[last].ID)
		subtasks = subtasks[:last]
	case variant == tightenTest:
		subtasks[chosen].Tool = "lint"
	default:
		subtasks[chosen].Revision++
	}
	r.plan.Subtasks = subtasks
	m.note("the next plan is %+v", r.plan)
	m.give(r, "replan", r.id, "change it")
	if m.command.code == wrongCall {
		r.plan = earlier
		m.writePlan(earlier)
		return
	}
	r.replanned = true
}

// onEarlier gives a command that needs nothing but the run before the latest.
func onEarlier(command string) func(*model, step) {
	return func(m *model, _ step) { m.give(m.earlier(), command, m.earlier().id) }
}

// applyOnBranch mostly names the latest branch again, whatever has become of it.
func (m *model) applyOnBranch(s step) {
	if len(m.branches) == 0 || s.Variant%3 == 2 {
		m.newBranchName()
	}
	m.give(m.run(), "apply", m.run().id, "--branch", m.branches[len(m.branches)-1])
}

func (m *model) newBranchName() string {
	name := fmt.Sprintf("fix%d", len(m.branches)+1)
	m.branches = append(m.branches, name)
	return name
}

// The variants of a pull request.
const (
	asDraft      = 2 // it may hold unverified work
	againstOther = 3 // it names its base
)

func (m *model) openPullRequest(s step) {
	args := []string{"pr", m.run().id, "--json"}
	if s.Variant%3 == asDraft {
		args = append(args, "--draft")
	}
	if s.Variant%6 >= againstOther {
		args = append(args, "--base", "other")
	}
	m.give(m.run(), args...)
}

func (m *model) forgetLatest(step) { m.forget(m.run()) }

func (m *model) forgetEarlier(step) { m.forget(m.earlier()) }

func (m *model) forget(r *run) {
	m.command.kept = m.keptMarks()
	m.give(r, "clean", "--forget", r.id)
	if m.command.code == 0 {
		m.drop(r)
	}
}

var (
	hintedCommand = regexp.MustCompile(`: team ([^:]*)$`)
	optionalFlag  = regexp.MustCompile(`\[.*?\]`)
)

// hintedCommands are the arguments of each hint that ends in a command. TEXT is text enough as it stands.
func hintedCommands(s status) [][]string {
	var commands [][]string
	for _, hint := range s.Hints {
		if match := hintedCommand.FindStringSubmatch(hint); match != nil {
			commands = append(commands, strings.Fields(optionalFlag.ReplaceAllString(match[1], "")))
		}
	}
	return commands
}

func (m *model) followHint(s step) {
	commands := hintedCommands(m.run().status)
	args := commands[s.Variant%len(commands)]
	if i := slices.Index(args, "NAME"); i >= 0 {
		args[i] = m.newBranchName()
	}
	if slices.Contains(args, "--mine") {
		m.worktree(args[2]) // as that hint says first
	}
	about := m.run()
	for _, r := range m.runs {
		if slices.Contains(args, r.id) {
			about = r
		}
	}
	m.command.hinted = true
	switch {
	case args[0] == "run" && slices.Contains(args, "--after"):
		m.launch(m.newRun(s, about))
	case args[0] == "run":
		m.startRun(s)
	case slices.Contains(args, "--forget"):
		m.forget(about)
	default:
		m.give(about, args...)
	}
}
