package invariants

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Invariants 8 and 9: what the person is told.
const (
	noHint        rule = "8: a run that needs a person has no hint"
	hintRefused   rule = "8: a hinted command is refused as a wrong call"
	deadEnd       rule = "8: the hinted retry fails again without a call, and no fix by hand is offered"
	panicked      rule = "8: the program panicked"
	hopelessRetry rule = "8: a retry of the merge is hinted, where no reconciler may be called"
	orphaned      rule = "8: a queued run has no way on, now that the run ahead of it is forgotten"
	listClaims    rule = "9: the list of runs says applied, and the checkout does not"
	viewsDiffer   rule = "9: two views of a run differ"
	wrongExit     rule = "9: the exit code does not fit the status"
	stopIsFailure rule = "9: a stage that was only stopped is shown as failed"
	doneUnpassed  rule = "9: a run is done, and one of its subtasks has not passed"
)

func (m *model) checkHasHint(c change) {
	needsPerson := c.is.Status != "done" || c.is.Reason != ""
	if needsPerson && len(c.is.Hints) == 0 {
		m.violate(noHint, "%s: %s", c.is.Status, c.is.Reason)
	}
	if ahead := c.run.after; c.command.name == "resume" && c.is.Queued && ahead != nil && ahead.gone {
		leadsOn := func(args []string) bool { return args[0] != "resume" && !slices.Contains(args, ahead.id) }
		if !slices.ContainsFunc(hintedCommands(c.is), leadsOn) {
			m.violate(orphaned, "%s: %v", c.is.Reason, c.is.Hints)
		}
	}
}

func (m *model) checkHintFollowed(c change) {
	if !c.command.hinted {
		return
	}
	if c.command.code == wrongCall {
		m.violate(hintRefused, "%s", c.command.stderr)
		return
	}
	unmoved := c.is.Status == "failed" && c.is.Reason == c.was.Reason && len(m.newCalls()) == 0
	byHand := slices.ContainsFunc(c.is.Hints, func(hint string) bool {
		return strings.Contains(hint, " "+c.command.target+" --mine")
	})
	if c.command.name == "retry" && unmoved && !byHand {
		m.violate(deadEnd, "%s", c.is.Reason)
	}
	ofMerge := c.command.name == "retry" && c.command.target == "integration" && !c.command.has("--mine")
	if ofMerge && unmoved && m.story.Reworks == 0 {
		m.violate(hopelessRetry, "%s", c.is.Reason)
	}
}

func (m *model) checkNoPanic(c change) {
	said := c.command.stderr
	if c.command.engineExit != nil {
		said += c.command.engineExit.stderr
	}
	logs, _ := filepath.Glob(filepath.Join(c.is.Dir, "*.log")) // of a detached engine
	for _, path := range logs {
		said += read(path)
	}
	if _, trace, found := strings.Cut(said, "panic: "); found && !c.run.panicked {
		c.run.panicked = true
		m.violate(panicked, "%.700s", trace)
	}
}

// exitCode is what the manual promises for a run that is over.
func (s status) exitCode() int {
	switch {
	case s.Status == "failed":
		return 1
	case s.Status == "done" && s.Reason == "":
		return 0
	default:
		return 3
	}
}

var reportsApplied = regexp.MustCompile(`\. Applied(\.| and committed)|, and applied\.`)

// checkOneStory compares the status with the report, the list of runs, and the exit codes of the engine and of watch.
func (m *model) checkOneStory(c change, watched outcome) {
	var report status
	m.teamJSON(&report, "report", c.run.id)
	var list []status
	m.teamJSON(&list, "runs")
	list = slices.DeleteFunc(list, func(s status) bool { return s.Run != c.run.id })
	if len(list) != 1 {
		m.t.Fatalf("team runs lists run %s %d times", c.run.id, len(list))
	}
	// The list need not look at the checkout or its branches, so long as it claims nothing that they do not bear out.
	listed := &list[0]
	if listed.Applied && !c.is.Applied || listed.AppliedPart != "" && listed.AppliedPart != c.is.AppliedPart {
		m.violate(listClaims, "it has applied=%t, applied_part=%q", listed.Applied, listed.AppliedPart)
	}
	listed.Applied, listed.AppliedPart, listed.CommitBranch = c.is.Applied, c.is.AppliedPart, c.is.CommitBranch
	for name, view := range map[string]status{"report": report, "runs": list[0]} {
		if got, want := fmt.Sprintf("%+v", view), fmt.Sprintf("%+v", c.is); got != want {
			m.violate(viewsDiffer, "%s has\n%s\nand status\n%s", name, got, want)
		}
	}
	text := m.team("report", c.run.id).stdout
	if !strings.Contains(text, "**"+c.is.Status+"**") || reportsApplied.MatchString(text) != c.is.Applied {
		m.violate(viewsDiffer, "the report begins %.300q", text)
	}

	if watched.code != c.is.exitCode() {
		m.violate(wrongExit, "watch exits %d", watched.code)
	}
	if exit := c.command.engineExit; exit != nil && exit.code != wrongCall && exit.code != c.is.exitCode() {
		m.violate(wrongExit, "the engine exits %d", exit.code)
	}
	if c.is.Status == "done" && hasUnpassed(c.is) {
		m.violate(doneUnpassed, "%+v", c.is.Subtasks)
	}
	for _, stage := range c.is.Stages {
		if c.command.name == "stop" && stage.Status == "failed" {
			m.violate(stopIsFailure, "%s: %s", stage.Role, stage.Reason)
		}
	}
}
