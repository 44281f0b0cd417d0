package task

import (
	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// prepare has worktrees made for those of the plan's subtasks that have not begun, and set up for the ones that would go first.
func (e *runner) prepare(p *plan.Plan) {
	waiting := 0
	var first []journal.JobID
	for _, s := range p.Subtasks {
		id := journal.JobID(s.ID)
		if e.run.Job(id).Head.Commit != "" {
			continue
		}
		if waiting++; len(s.DependsOn) == 0 && s.Kind != plan.Question && len(first) < e.parallel {
			first = append(first, id)
		}
	}
	e.ahead.Expect(waiting, first)
}
