package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
	"agent-team/internal/workflow/memory"
)

// runWithMemory runs the stages. If rules.memory is on, it reads the project's notes first and updates them
// afterwards.
func (f *flow) runWithMemory(ctx context.Context) (err error) {
	if !f.rules.Memory {
		return f.stages(ctx)
	}
	notes := f.notes
	if f.briefs.memory, err = notes.Recall(); err != nil {
		return err
	}
	outcome := f.stages(ctx)
	return notes.Keep(ctx, outcome, engine.Look(f.log, lessons))
}

// lessons returns what the project's notes should learn from the run: the test commands that passed, and the faults
// that gates and verifiers found.
func lessons(s *runstate.State) memory.Lessons {
	var lines []string
	for _, event := range s.Events {
		for _, command := range event.Gate.Commands(journal.Green) {
			lines = append(lines, fmt.Sprintf("`%s` was green", command))
		}
	}
	for _, c := range report.Of(s).Catches {
		lines = append(lines, fmt.Sprintf("%s found in %s: %s", c.By, c.Where, c.Text))
	}
	lines = engine.Distinct(lines)
	return memory.Lessons{Story: strings.Join(slices.Concat([]string{s.Start.Task, ""}, lines), "\n"), Lines: lines}
}
