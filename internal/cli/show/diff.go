package show

import (
	"context"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow/task"
)

// DiffResult is the JSON that team diff prints.
type DiffResult struct {
	Run      string   `json:"run"`
	Complete bool     `json:"complete"` // it is the run's result, not the subtasks' work so far
	Files    []string `json:"files"`
	Diff     string   `json:"diff"`
}

// Diff returns the run's result or, until it has one, the work so far of one subtask or of all.
func Diff(
	ctx context.Context, place lookup.Place, s *runstate.State, subtask string, format git.DiffFormat,
) (DiffResult, error) {
	result := DiffResult{Run: s.Start.Run, Complete: s.Result != nil && subtask == "", Files: []string{}}
	repo, err := git.Open(ctx, s.Start.Project, place.Env)
	if err != nil {
		return result, err
	}
	ranges, err := Ranges(s, subtask)
	if err != nil {
		return result, err
	}
	for _, r := range ranges {
		changes, err := repo.Changes(ctx, r.From, r.To)
		if err != nil {
			return result, err
		}
		for _, change := range changes {
			result.Files = append(result.Files, change.Path)
		}
		text, err := repo.Diff(ctx, r.From, r.To, format)
		if err != nil {
			return result, err
		}
		result.Diff += text
	}
	return result, nil
}

// Range is two commits or refs whose difference is work of a run.
type Range struct {
	Subtask  string // "" when the work is that of all
	From, To string
}

// Ranges returns what Diff compares.
func Ranges(s *runstate.State, subtask string) (ranges []Range, err error) {
	if s.Result != nil && subtask == "" {
		return []Range{{From: s.Start.Files().Commit, To: s.Result.Commit}}, nil
	}
	if s.Pipeline() != nil && slices.ContainsFunc(s.Events, savesWork) {
		return []Range{{From: s.Start.Base.Commit, To: s.Start.JobRef(journal.Integration)}}, nil
	}
	ids := SubtaskIDs(s)
	if subtask != "" {
		job, err := task.FindJob(s.Start.Run, s.Plan, subtask)
		if err != nil {
			return nil, err
		}
		ids = []string{string(job)}
	}
	for _, id := range ids {
		// The ref, since it also holds the partial work of a call that failed.
		if job := s.Job(journal.JobID(id)); job.Base.Commit != "" {
			ranges = append(ranges, Range{id, job.Base.Commit, s.Start.JobRef(journal.JobID(id))})
		}
	}
	return ranges, nil
}

// savesWork reports whether the event shows that a stage's files are in a ref, as those of one that was cut off are.
func savesWork(e journal.Event) bool {
	return e.Type == journal.Saved || e.Type == journal.CallFailed && e.Call.Mode == backend.Worker && !e.Call.Idle
}

// PublicDiff is Diff for a reader on another machine. A result was searched for secrets, and work so far was not.
// So in that they are masked, and binary files, in which no mask would find them, are only named.
func PublicDiff(
	ctx context.Context, place lookup.Place, s *runstate.State, subtask string, format git.DiffFormat,
) (DiffResult, error) {
	if s.Result != nil && subtask == "" {
		return Diff(ctx, place, s, subtask, format)
	}
	secrets, err := workspace.SecretsOf(ctx, place.World(nil), s)
	if err != nil {
		return DiffResult{}, err
	}
	if format == git.ForApplying {
		format = git.ForReading
	}
	result, err := Diff(ctx, place, s, subtask, format)
	result.Diff = secrets.Mask(result.Diff)
	return result, err
}

// SubtaskIDs lists the plan's subtasks, each after those that it depends on.
func SubtaskIDs(s *runstate.State) []string {
	var ids []string
	if s.Plan != nil {
		for _, subtask := range s.Plan.Ordered() {
			ids = append(ids, subtask.ID)
		}
	}
	return ids
}
