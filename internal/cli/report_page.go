package cli

import (
	"context"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/report"
)

// printPage is `team report --html`. A run outlives its project and its refs, so a diff that cannot be had costs only the diff.
func (a *app) printPage(ctx context.Context, s *journal.State, asJSON bool) error {
	if asJSON {
		return fail.Usage("--html and --json exclude each other")
	}
	diff, note, err := a.pageDiff(ctx, s)
	if err != nil {
		a.say("warning: the page has no diff: %v", err)
		diff, note = "", "The diff could not be read from the project."
	}
	page, err := report.HTML(s, diff, note)
	a.print("%s", page)
	return err
}

func (a *app) pageDiff(ctx context.Context, s *journal.State) (diff, note string, err error) {
	if change := s.Start.Review; change != nil {
		repo, err := git.Open(ctx, s.Start.Project, a.env)
		if err != nil {
			return "", "", err
		}
		diff, err = repo.Diff(ctx, change.From.Commit, change.To.Commit, git.ForReading)
		return diff, "This is the change that was reviewed.", err
	}
	result, err := a.diff(ctx, s, "", git.ForReading)
	if !result.Complete && result.Diff != "" {
		note = "The run has no result; this is the subtasks' work so far."
	}
	return result.Diff, note, err
}
