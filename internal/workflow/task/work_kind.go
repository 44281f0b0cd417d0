package task

import (
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// workKind holds what differs between the two kinds of job: one that changes files, and one that answers a question.
type workKind struct {
	// inFiles is true if the job's work is a change to files, which needs setup and gates. Otherwise the work is
	// the text of the executor's reply.
	inFiles bool
	mode    backend.Mode

	// These name the templates for the executor's first brief, its brief for a rework, and the verifier's brief.
	brief, reworkBrief, verifyBrief string
}

var (
	changing = workKind{
		inFiles: true, mode: backend.Worker, brief: "execute", reworkBrief: "rework", verifyBrief: "verify",
	}
	answering = workKind{mode: backend.Consult, brief: "answer", reworkBrief: "reanswer", verifyBrief: "verify-answer"}
)

// workKindOf returns which kind of job the subtask is. A merge has the zero subtask, and counts as changing files.
func workKindOf(s plan.Subtask) workKind {
	if s.Kind == plan.Question {
		return answering
	}
	return changing
}

func changesFiles(s plan.Subtask) bool { return workKindOf(s).inFiles }

func (j *job) workKind() workKind { return workKindOf(j.subtask) }

// conclude joins the replies of the subtasks that answer questions, and records them as the run's answer. It
// reports whether the plan has no other subtasks.
func (ex *executor) conclude() (onlyQuestions bool, err error) {
	questions := slices.DeleteFunc(ex.agreed.plan.Ordered(), changesFiles)
	if len(questions) == 0 {
		return false, nil
	}
	var parts []string
	for _, s := range questions {
		text := strings.TrimSpace(ex.log.Job(journal.JobID(s.ID)).Summary)
		if len(questions) > 1 {
			text = "## " + s.Title + "\n\n" + text
		}
		parts = append(parts, text)
	}
	return len(questions) == len(ex.agreed.plan.Subtasks), ex.log.Conclude(strings.Join(parts, "\n\n"))
}
