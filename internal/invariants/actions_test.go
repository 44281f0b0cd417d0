package invariants

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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

// Before there is a run, only "run" is taken. Actions that need a live run weigh more, since they are seldom possible.
var actions = []action{
	{name: "resume", weight: 10, possible: inState("stopped", "unverified"), take: simply("resume")},
	{name: "run", weight: 1, possible: isOver, take: (*model).startRun},
	{name: "run --after", weight: 3, possible: isOver, take: (*model).followUp},
	{name: "let go", weight: 8, possible: isLive, take: (*model).letGo},
	{name: "stop", weight: 16, possible: isLive, take: (*model).stop},
	{name: "kill", weight: 12, possible: isLive, take: (*model).kill},
	{name: "hint", weight: 12, possible: hasHint, take: (*model).followHint},
	{name: "retry", weight: 6, possible: hasPlan, take: (*model).retry},
	{name: "retry --mine", weight: 5, possible: hasPlan, take: (*model).retryMine},
	{name: "accept", weight: 6, possible: hasTrouble, take: (*model).accept},
	{name: "replan", weight: 4, possible: hasPlan, take: (*model).replan},
	{name: "apply", weight: 5, possible: inState("done", "unverified"), take: simply("apply")},
	{name: "apply earlier", weight: 4, possible: hasEarlier, take: (*model).applyEarlier},
	{name: "apply --partial", weight: 6, possible: inState("failed", "stopped"), take: simply("apply", "--partial")},
	{name: "undo", weight: 6, possible: hasDelivered, take: simply("undo")},
	{name: "clean", weight: 3, possible: isOver, take: simply("clean")},
	{name: "change gates", weight: 3, possible: isOver, take: (*model).changeGates, own: true},
	{name: "install lint", weight: 4, possible: lacksLinter, take: (*model).installLinter, own: true},
	{name: "edit", weight: 4, possible: anyTime, take: (*model).edit, own: true},
	{name: "edit worktree", weight: 2, possible: hasPlan, take: (*model).editWorktree, own: true},
	{name: "commit", weight: 3, possible: isDirty, take: (*model).commit, own: true},
	{name: "stash", weight: 2, possible: anyTime, take: (*model).stash, own: true},
	{name: "restore", weight: 2, possible: isDirty, take: (*model).restore, own: true},
}

func actionNamed(name string) action {
	return actions[slices.IndexFunc(actions, func(a action) bool { return a.name == name })]
}

func anyTime(*model) bool { return true }

func isLive(m *model) bool { return m.run().status.live() }

func isOver(m *model) bool { return !isLive(m) }

func inState(states ...string) func(*model) bool {
	return func(m *model) bool { return slices.Contains(states, m.run().status.Status) }
}

func hasPlan(m *model) bool { return m.story.Kind != pipeline }

func hasTrouble(m *model) bool { return hasUnpassed(m.run().status) }

func hasEarlier(m *model) bool {
	return len(m.runs) > 1 && isOver(m) && m.runs[len(m.runs)-2].status.hasResult()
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

func (m *model) startRun(s step) { m.newRun(s) }

func (m *model) followUp(s step) { m.newRun(s, "--after", m.run().id) }

func (m *model) newRun(s step, flags ...string) {
	r := &run{plan: m.story.Plan, gates: m.gates, fixes: map[string]fix{}, delivered: map[string]*delivery{}}
	if earlier := m.run(); earlier != nil {
		r.disturbed = earlier.disturbed || len(flags) == 0
	}
	flags = append(flags, map[runKind][]string{
		squads:   {"--squad", "api", "--squad", "web"},
		quick:    {"--quick"},
		pipeline: {"--pipeline", "programming"},
	}[m.story.Kind]...)
	if m.story.Hosted {
		flags = append(flags, "--session")
	}
	if s.Variant%3 == noApply {
		flags = append(flags, "--no-apply")
	}
	m.writePlan(r.plan)
	m.runs = append(m.runs, r)
	m.give(r, slices.Concat([]string{"run"}, flags, []string{"write"})...)
	if m.command.code == wrongCall && len(m.runs) > 1 {
		m.runs = m.runs[:len(m.runs)-1]
		m.command.run = m.run()
		m.writePlan(m.run().plan)
		return
	}
	r.id = m.statusOf(r).Run
}

// noApply is the variant of a run that leaves its result on the branch.
const noApply = 2

func (m *model) letGo(step) {
	m.note("the held call goes on")
	m.release()
	m.settle()
}

func (m *model) stop(step) {
	m.interrupt(func() { m.give(m.run(), "stop", m.run().id) })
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
	m.writePlan(r.plan)
	m.give(r, "replan", r.id, "change it")
	if m.command.code == wrongCall {
		r.plan = earlier
		m.writePlan(earlier)
		return
	}
	r.replanned = true
}

func (m *model) applyEarlier(step) {
	earlier := m.runs[len(m.runs)-2]
	m.give(earlier, "apply", earlier.id)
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
	if slices.Contains(args, "--mine") {
		m.worktree(args[2]) // as that hint says first
	}
	m.command.hinted = true
	m.give(m.run(), args...)
}

var otherGates = []gates{{Integration: "forbid sloppy"}, {Subtask: "forbid sloppy"}, {Integration: "check mend"}, {}}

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

func (m *model) ownGit(args ...string) {
	m.note("$ git %s", strings.Join(args, " "))
	m.git(args...)
}

func (m *model) commit(s step) {
	m.ownGit("add", "-A", "--", ".", ":!"+secretFile)
	if s.Variant%4 != 3 { // otherwise the change stays staged
		m.ownGit("commit", "-qm", "mine", "--allow-empty")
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
