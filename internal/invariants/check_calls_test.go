package invariants

import "slices"

// Invariant 7: no call is paid twice, or for a fault of the environment.
const (
	callRepeated   rule = "7: a finished call was made again"
	reviewRepeated rule = "7: a change was reviewed again for a fix, though its findings were on record"
	needlessCall   rule = "7: a command that drives no run made a call"
	passedRedone   rule = "7: a subtask that had passed was done again, though nothing under it changed"
	needlessMend   rule = "7: the reconciler was called for a merge that no gate or judge could fault"
	mendRepeated   rule = "7: a merge with the checkout was reconciled again, though neither had changed"
	needlessRework rule = "7: work that no gate or judge could fault was sent back"
)

func (m *model) checkPaidOnce(c change) {
	for i, next := range m.calls {
		if next.action != m.actions {
			continue
		}
		if !c.command.drives() && m.driven == nil && !c.was.live() {
			m.violate(needlessCall, "%s", next)
		}
		if slices.ContainsFunc(m.calls[:i], next.repeats) {
			m.violate(callRepeated, "%s", next)
		}
		if next.step == "inspect" && slices.ContainsFunc(m.runs, c.run.repeatsReview) {
			m.violate(reviewRepeated, "%s", next)
		}
		if next.step == "reconcile" {
			m.checkReasonToReconcile(c, next, m.calls[:i])
		}
		// A squad's ticket and a pipeline's loop send work back for what others did, and --strict for old findings.
		hasOtherCauses := c.run.kind == squads || c.run.kind == pipeline || c.run.has("--strict")
		if next.step == "execute" && !hasOtherCauses && !c.was.live() {
			m.checkReasonToExecute(c, next, m.calls[:i])
		}
	}
}

// repeats reports whether the engine had the answer to this call already.
func (c *call) repeats(earlier *call) bool {
	sameJob := earlier.run == c.run && earlier.step == c.step && earlier.subtask == c.subtask
	return sameJob && earlier.attempt == c.attempt && earlier.ended && !earlier.cutOff
}

// repeatsReview reports whether an earlier review of the same files got as far as starting its fix.
func (r *run) repeatsReview(earlier *run) bool {
	return earlier.id < r.id && r.reviewed != "" && earlier.reviewed == r.reviewed && earlier.status.Kind == "protocol"
}

// objects reports whether the call may be the reason for another round.
func (c *call) objects() bool {
	return slices.Contains([]string{"fail", "crash", "minor", "prove", "excuse"}, c.luck) || c.step == "decide"
}

// checkReasonToReconcile holds a reconciler's call to having a cause in the story.
func (m *model) checkReasonToReconcile(c change, next *call, earlier []*call) {
	if next.subtask == "_apply" {
		last := earlier[len(earlier)-1]
		wasVerifying := last.run == next.run && last.step == "verify" && last.subtask == "_apply" && !last.ended
		if c.command.name == "resume" && wasVerifying && last.luck == "hold" && last.action > m.lastOwn {
			m.violate(mendRepeated, "%s", next)
		}
		return
	}
	objected := slices.ContainsFunc(earlier, func(e *call) bool { return e.run == next.run && e.objects() })
	// Only a reconciler writes the file that this test looks for.
	const needsMend = "check mend"
	wanted := slices.Contains(m.gates.all(), gate{Run: needsMend}) || m.story.Plan.Integration == needsMend
	if next.idle && !objected && !wanted && c.run.accepted == 0 && c.command.name != "retry" {
		m.violate(needlessMend, "%s", next)
	}
}

// checkReasonToExecute holds an executor's call to having a cause in the story.
func (m *model) checkReasonToExecute(c change, next *call, earlier []*call) {
	for _, before := range slices.Backward(earlier) {
		if before.action != m.actions || before.step == "plan" {
			break
		}
		if before.subtask != next.subtask {
			continue
		}
		if before.objects() {
			return
		}
		if before.step == "execute" {
			if before.flawless && before.ended {
				m.violate(needlessRework, "%s", next)
			}
			return
		}
	}
	if c.run.replanned || !m.gates.equal(c.run.gates) {
		return
	}
	if c.was.isSettled(next.subtask, c.command.target) {
		m.violate(passedRedone, "%s", next)
	}
}

// isSettled reports whether the subtask and all under it are verified, and none is the one that the person reopened.
func (s status) isSettled(id, reopened string) bool {
	i := slices.IndexFunc(s.Subtasks, func(sub subtaskStatus) bool { return sub.ID == id })
	if i < 0 || id == reopened || s.Subtasks[i].Status != "verified" {
		return false
	}
	unsettled := func(under string) bool { return !s.isSettled(under, reopened) }
	return !slices.ContainsFunc(s.Subtasks[i].DependsOn, unsettled)
}
