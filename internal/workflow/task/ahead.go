package task

import (
	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// preparer has worktrees made before they are needed.
type preparer struct {
	run *engine.Run

	ahead    *workspace.Ahead
	parallel int // how many attempts may run at once
}

// prepare has worktrees made for those of the plan's subtasks that have not begun, and set up for the ones that would go first.
func (pr *preparer) prepare(p *plan.Plan) {
	waiting := 0
	var first []journal.JobID
	for _, s := range p.Subtasks {
		id := journal.JobID(s.ID)
		if pr.run.Job(id).Head.Commit != "" {
			continue
		}
		if waiting++; len(s.DependsOn) == 0 && changesFiles(s) && len(first) < pr.parallel {
			first = append(first, id)
		}
	}
	pr.ahead.Expect(waiting, first)
}
