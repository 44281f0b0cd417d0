package invariants

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/testkit"
)

// Invariants 1 and 2: what a result holds, and what it has passed.
const (
	redOwnGate    rule = "1: delivered as verified, and a subtask's test is red"
	redPlanGate   rule = "1: delivered as verified, and a gate of the whole is red"
	redNewGate    rule = "1: delivered as verified, and a gate that was added during the run is red"
	gateCannotRun rule = "1: delivered as verified, and a gate cannot run"
	redPart       rule = "1: a part was delivered, and its test is red"
	staleWork     rule = "2: the result lacks a subtask's current work"
	mendDropped   rule = "2: the result lacks what was mended on an earlier merge"
)

// checkVerified runs every gate in force on a copy of what was just delivered, less the ignored files.
func (m *model) checkVerified(c change) {
	if c.action.own || c.command.name == "undo" || len(c.changedFiles()) == 0 {
		return
	}
	whole := c.is.Status == "done" && c.is.Applied
	part := strings.Split(c.is.AppliedPart, ", ")
	clean := m.path("clean")
	m.must(os.RemoveAll(clean))
	for name, text := range c.after {
		if filepath.Ext(name) != ".local" {
			testkit.WriteFile(m.t, filepath.Join(clean, name), text)
		}
	}
	const cannotRun = 127
	for command, broken := range m.gatesInForce(c.run) {
		code := m.execute(clean, "sh", "-c", command).code
		switch subject := strings.Fields(command)[1]; {
		case code == 0:
		case whole && code == cannotRun:
			m.violate(gateCannotRun, "%s", command)
		case whole:
			m.violate(broken, "%s", command)
		case broken == redOwnGate && slices.Contains(part, subject):
			m.violate(redPart, "%s exits %d", command, code)
		}
	}
}

// gatesInForce maps each command to the rule that is broken when it is red.
func (m *model) gatesInForce(r *run) map[string]rule {
	all := map[string]rule{}
	for _, command := range nonEmpty(m.gates.Subtask, m.gates.Integration) {
		all[command] = redPlanGate
		if m.gates != r.gates {
			all[command] = redNewGate
		}
	}
	for _, squad := range r.status.Squads {
		all[squadAcceptance[squad.ID]] = redPlanGate
	}
	// A pipeline has no plan, and a quick run has none until it is replanned.
	if len(r.status.Subtasks) == 0 || r.status.Subtasks[0].ID == "task" {
		return all
	}
	for _, command := range nonEmpty(r.plan.Integration) {
		all[command] = redPlanGate
	}
	for _, s := range r.plan.Subtasks {
		all[s.test()] = redOwnGate
	}
	return all
}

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
	if m.story.Kind != pipeline {
		ids = nil
		for _, s := range c.is.Subtasks {
			ids = append(ids, s.ID)
		}
	}
	for _, id := range ids {
		if mark := m.latestWork(r, id); mark != "" && !result[mark] {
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
