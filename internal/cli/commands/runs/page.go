package runs

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"agent-team/internal/cli/show"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/runstate"
	"agent-team/internal/view/change"
)

// pageDiff is the change that a page shows for one subtask or, with "", for the whole run. Its secrets are masked.
func (g Group) pageDiff(ctx context.Context, s *runstate.State, subtask string) (diff change.Diff, err error) {
	secrets, err := workspace.SecretsOf(ctx, g.Place.World(nil), s)
	if err != nil {
		return diff, err
	}
	repo, err := git.Open(ctx, s.Start.Project, g.Place.Env)
	if err != nil {
		return diff, err
	}
	var ranges []show.Range
	review := s.Start.Review
	if review != nil {
		ranges = []show.Range{{From: review.From.Commit, To: review.To.Commit}}
		diff.Note = "This is the change that was reviewed."
	} else {
		ranges, err = show.Ranges(s, subtask)
	}
	if err != nil {
		return diff, err
	}
	for _, r := range ranges {
		part, err := partOf(ctx, repo, r, secrets.Mask)
		if err != nil {
			return diff, err
		}
		diff.Parts = append(diff.Parts, part)
		if review == nil && s.Result == nil && subtask == "" && part.Patch != "" {
			diff.Note = "The run has no result; this is the work so far."
		}
	}
	return diff, nil
}

func partOf(ctx context.Context, repo *git.Repo, r show.Range, mask func(string) string) (change.Part, error) {
	// A live run may move the ref at any moment, and the patch and the findings' places must be of one commit.
	to, err := repo.Resolve(ctx, r.To)
	if err != nil {
		return change.Part{}, err
	}
	r.To = to.Commit
	since := func(commit string) (string, error) { return repo.Diff(ctx, commit, r.To, git.WithRenames) }
	read := func(path string) (string, error) {
		data, err := repo.ReadFile(ctx, r.To, path)
		text := mask(string(data))
		if strings.Count(text, "\n") != strings.Count(string(data), "\n") {
			return "", fmt.Errorf("masking a secret in %q changes the numbers of its lines", path)
		}
		return text, err
	}
	paths := sync.OnceValues(func() ([]string, error) { return repo.Files(ctx, r.To) })
	patch, err := since(r.From)
	return change.Part{
		Subtask: r.Subtask, Patch: mask(patch), Commit: r.To, Since: since, Read: read, Paths: paths,
	}, err
}
