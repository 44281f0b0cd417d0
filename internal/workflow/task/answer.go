package task

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

func (j *job) isQuestion() bool { return j.subtask.Kind == plan.Question }

// ask is work for a question: a consult, with no setup, whose reply is the work. It reports whether the answer is new.
func (rw *reworker) ask(ctx context.Context, j *job, try engine.Scope, turn journal.Turn) (changed bool, err error) {
	reply, err := rw.calls.Call(ctx, try, "work", call.Call{
		Step: j.step, Mode: backend.Consult, Space: j.space, Place: j.place(),
		Seat: func(staff roster.Staff) (roster.Pick, error) { return rw.executorSeat(staff, j, turn) },
		Brief: func(member string, continued bool) (workspace.Brief, error) {
			return rw.briefs.workBrief(ctx, j, continued && j.briefed[member])
		},
	})
	if err != nil {
		return false, err
	}
	changed = reply.Reply != j.answer
	j.briefed[reply.Member], j.answer = true, reply.Reply
	return changed, nil
}

// conclude gathers the answers to the plan's questions, and reports whether there was nothing else to do.
func (ex *executor) conclude() (onlyQuestions bool, err error) {
	questions := slices.DeleteFunc(ex.agreed.plan.Ordered(), func(s plan.Subtask) bool { return s.Kind != plan.Question })
	if len(questions) == 0 {
		return false, nil
	}
	var parts []string
	for _, s := range questions {
		text := strings.TrimSpace(ex.run.Job(journal.JobID(s.ID)).Summary)
		if len(questions) > 1 {
			text = "## " + s.Title + "\n\n" + text
		}
		parts = append(parts, text)
	}
	return len(questions) == len(ex.agreed.plan.Subtasks), ex.run.Conclude(strings.Join(parts, "\n\n"))
}
