package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow/task"
)

type diffResult struct {
	Run      string   `json:"run"`
	Complete bool     `json:"complete"` // it is the run's result, not the subtasks' work so far
	Files    []string `json:"files"`
	Diff     string   `json:"diff"`
}

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [RUN [SUBTASK]]",
		Short: "show a run's change",
		Long:  "Until the run has a result, this shows each subtask's work so far. In a pipe, it is a patch for git apply.",
		Example: `team diff --stat
team diff RUN api`,
	}
	flags := cmd.Flags()
	stat := flags.Bool("stat", false, "show only which files changed, and by how much")
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		id, err := a.changingRun(ctx, arg(args, 0))
		if err != nil {
			return err
		}
		reader, err := a.readRun(ctx, id)
		if err != nil {
			return err
		}
		format := git.ForApplying
		if *stat {
			format = git.Stat
		} else if isTerminal(a.stdout) || *asJSON {
			format = git.ForReading
		}
		result, err := a.diff(ctx, reader.State, arg(args, 1), format)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return a.printJSON(result)
		case !result.Complete && len(args) < 2:
			a.say("the run has no result; this is the subtasks' work so far")
		}
		if format == git.ForApplying { // byte for byte, or it would not apply
			_, err = io.WriteString(a.stdout, result.Diff)
			return err
		}
		a.print("%s", result.Diff)
		return nil
	})
	return cmd
}

func (a *app) diff(ctx context.Context, s *runstate.State, subtask string, format git.DiffFormat) (diffResult, error) {
	result := diffResult{Run: s.Start.Run, Complete: s.Result != nil && subtask == "", Files: []string{}}
	repo, err := git.Open(ctx, s.Start.Project, a.env)
	if err != nil {
		return result, err
	}
	add := func(from, to string) error {
		changes, err := repo.Changes(ctx, from, to)
		if err != nil {
			return err
		}
		for _, change := range changes {
			result.Files = append(result.Files, change.Path)
		}
		text, err := repo.Diff(ctx, from, to, format)
		result.Diff += text
		return err
	}
	if result.Complete {
		return result, add(s.Start.Files().Commit, s.Result.Commit)
	}
	if s.Pipeline() != nil && s.Job(journal.Integration).Head.Commit != "" {
		return result, add(s.Start.Base.Commit, s.Start.JobRef(journal.Integration))
	}
	ids := subtaskIDs(s)
	if subtask != "" {
		job, err := task.FindJob(s.Start.Run, s.Plan, subtask)
		if err != nil {
			return result, err
		}
		ids = []string{string(job)}
	}
	for _, id := range ids {
		// The ref, since it also holds the partial work of a call that failed.
		if job := s.Job(journal.JobID(id)); job.Base.Commit != "" {
			if err := add(job.Base.Commit, s.Start.JobRef(journal.JobID(id))); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

func subtaskIDs(s *runstate.State) []string {
	var ids []string
	if s.Plan != nil {
		for _, subtask := range s.Plan.Ordered() {
			ids = append(ids, subtask.ID)
		}
	}
	return ids
}
