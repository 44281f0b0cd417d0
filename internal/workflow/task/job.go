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

// job is one piece of work that is attempted, gated and judged until it passes: a subtask, or a merge. Its fields
// are computed from the steps so far, so a resume builds it again.
type job struct {
	engine.Scope
	step  journal.Step // StepExecute or StepReconcile
	space *workspace.Workspace
	// slot is the job's share of the limit on parallel attempts. It is nil if no other job can run at the same
	// time.
	slot *slot
	// work says which subtasks' work the job's files contain, which decides the commands of its gate.
	work check.Extent
	// isFinal says that no later gate will check this work as part of a larger merge. A command that is red both
	// with and without the work therefore leaves this job unverified.
	isFinal bool
	// onto is the user's current files, in a job that merges the run's result with them.
	onto git.Snapshot
	// result is the run's result, in a job that merges it with the user's current files.
	result git.Snapshot

	// subtask is zero in a job that is a merge.
	subtask plan.Subtask
	// parts are the subtasks that were merged, in a job that is a merge.
	parts []plan.Subtask

	base, head git.Snapshot
	// conflicts is the merge that the job started from, with the files that conflicted in it.
	conflicts git.Merge
	tries     int
	setback   setback
	// answer is the executor's latest reply, in a subtask that answers a question.
	answer string
	// facts are what the engine has observed about the job's tests, for the verifier's brief.
	facts    []string
	disputed []string // the findings that the executor's latest summary calls wrong
	// disputes says that the executor's objection is all that there is to judge: it changed nothing, or it disputes
	// every finding whose script still fails.
	disputes bool
	proved   []string // the blocking findings that reproduced when their scripts last ran
	// hadStrictRound says that the job has had the one extra rework that --strict gives for minor findings.
	hadStrictRound bool
	// gate is the outcome of the job's latest gate.
	gate *journal.Gate
	// mergeFix says what became of the fixes to the job's previous merge, if it had one.
	mergeFix journal.MergeFix
	// stood is the subtask's outcome and files from before a ticket reopened it, or nil.
	stood *runstate.Standing

	// verifier is the member who gave the job's latest verdict.
	verifier string
	// briefed holds the executors that have had the full brief, and so need only be told what is new.
	briefed map[string]bool
	// seen holds, for each verifier, the files that it last judged.
	seen map[string]git.Snapshot
}

func (j *job) place() workspace.Place { return workspace.Place{Files: j.head, Base: j.base} }

// subject describes the job's current work for package check.
func (j *job) subject() check.Subject {
	s := check.Subject{Job: j.Job, Files: j.head, Work: j.work, Onto: j.onto, Of: j.result}
	if !j.isFinal {
		s.Base = j.base
	}
	return s
}

// change describes what the job's own executors have changed, for package inspect.
func (j *job) change() inspect.Work {
	return inspect.Work{
		Subject: j.subject(), From: j.base, IsMerge: j.step != journal.StepExecute, Conflicts: j.conflicts.Conflicts,
		OwnTest: j.subtask.Test,
	}
}

// contested reports whether all that keeps the work from passing is findings whose scripts fail, and which its
// executor calls wrong.
func (j *job) contested() bool { return j.disputes && len(j.proved) > 0 && j.setback.Gate == nil }

// gated notes the job's latest gate. A red one is also noted as the reason why the work has not passed.
func (j *job) gated(gate *journal.Gate) {
	j.gate = gate
	if gate.Colour == journal.Red {
		j.setback.Gate = gate
	}
}

// provesNothing reports whether the gate leaves the job unverified: a command could not run, or it is red both with
// and without the work. The second counts only in a final job, so that it is judged once and not for each subtask.
func (j *job) provesNothing(gate *journal.Gate) bool {
	return gate.Colour == journal.CannotRun || gate.Colour == journal.RedBefore && j.isFinal
}

// doubt returns why the latest gate leaves the job unverified, or "" if it does not.
func (j *job) doubt() string {
	if j.gate == nil || !j.provesNothing(j.gate) {
		return ""
	}
	return "the gate " + j.gate.Trouble()
}

// whileInDoubt returns the option that makes each resume run a gate again, for as long as the gate leaves the job
// unverified.
func (j *job) whileInDoubt() engine.Again {
	return engine.Again{Tries: "again", AfterFirst: true, If: func(event journal.Event) bool { return j.provesNothing(event.Gate) }}
}
