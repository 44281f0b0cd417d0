package task

import (
	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow/inspect"
)

// job is one line of work on its way to a verdict: a subtask, or a reconciliation.
// Its fields follow from the steps so far, so a resume builds it again.
type job struct {
	engine.Scope
	step    journal.Step // StepExecute or StepReconcile
	space   *workspace.Workspace
	slot    *slot        // nil where nothing else runs
	work    check.Extent // whose work its head holds
	isFinal bool         // no later gate will run on more work than this, so a gate that was red before leaves it in doubt
	onto    git.Snapshot // of a merge with the user's files: those files
	result  git.Snapshot // and the result that is laid on them

	subtask plan.Subtask   // of an execution
	parts   []plan.Subtask // of a reconciliation: those whose work was merged

	base, head git.Snapshot
	conflicts  git.Merge // what the starting point had
	tries      int
	setback    setback
	answer     string             // the latest, of a question
	facts      []string           // about its tests, for the verifier
	disputed   []string           // the findings that the executor's latest summary calls wrong
	disputes   bool               // and those are all that is left between it and the verifier
	proved     []string           // the blocking findings that reproduced when their scripts last ran
	polished   bool               // it has had its strict round
	gate       *journal.Gate      // the latest
	mend       journal.Mend       // of a merge
	stood      *runstate.Standing // before the ticket that it is to fix

	verifier string                  // who gave the last verdict
	briefed  map[string]bool         // executors that have had the whole brief
	seen     map[string]git.Snapshot // what each verifier last judged
}

func (j *job) place() workspace.Place { return workspace.Place{Files: j.head, Base: j.base} }

// subject is the job's head as a check sees it.
func (j *job) subject() check.Subject {
	s := check.Subject{Job: j.Job, Files: j.head, Work: j.work, Onto: j.onto, Of: j.result}
	if !j.isFinal {
		s.Base = j.base
	}
	return s
}

// change is what the job's own members have done, to be inspected.
func (j *job) change() inspect.Work {
	return inspect.Work{
		Subject: j.subject(), From: j.base, IsMerge: j.step != journal.StepExecute, Conflicts: j.conflicts.Conflicts,
		OwnTest: j.subtask.Test,
	}
}

// contested reports whether the work is held up only by scripts that its executor disputes.
func (j *job) contested() bool { return j.disputes && len(j.proved) > 0 && j.setback.Gate == nil }

// gated notes the latest gate on the job's head, and a red one as the setback.
func (j *job) gated(gate *journal.Gate) {
	j.gate = gate
	if gate.Colour == journal.Red {
		j.setback.Gate = gate
	}
}

// provesNothing reports whether the gate says nothing about the work. One that was red before the run is judged once, on the merged whole.
func (j *job) provesNothing(gate *journal.Gate) bool {
	return gate.Colour == journal.CannotRun || gate.Colour == journal.RedBefore && j.isFinal
}

// doubt is why the latest gate proves nothing about the job's head, or "".
func (j *job) doubt() string {
	if j.gate == nil || !j.provesNothing(j.gate) {
		return ""
	}
	return "the gate " + j.gate.Trouble()
}

// whileInDoubt has each resume run a gate again until it proves something.
func (j *job) whileInDoubt() engine.Again {
	return engine.Again{Tries: "again", AfterFirst: true, If: func(event journal.Event) bool { return j.provesNothing(event.Gate) }}
}
