package task

import (
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// craft is what a job's work is, and so how it is asked for and judged.
type craft struct {
	inFiles bool // the work is the files, which are set up and gated; otherwise it is the reply
	mode    backend.Mode

	// The templates of its briefs.
	brief, reworkBrief, verifyBrief string
}

var (
	changing  = craft{inFiles: true, mode: backend.Worker, brief: "execute", reworkBrief: "rework", verifyBrief: "verify"}
	answering = craft{mode: backend.Consult, brief: "answer", reworkBrief: "reanswer", verifyBrief: "verify-answer"}
)

// craftOf is the one place that tells a question from a change. A merge has no subtask, and is a change.
func craftOf(s plan.Subtask) craft {
	if s.Kind == plan.Question {
		return answering
	}
	return changing
}

func changesFiles(s plan.Subtask) bool { return craftOf(s).inFiles }

func (j *job) craft() craft { return craftOf(j.subtask) }

// conclude gathers the answers to the plan's questions, and reports whether there was nothing else to do.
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
