package review

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

const projectRoster = ".team/team.json"

// Roster loads the user's roster as it is without the change, whose own edits to the project's
// file neither count nor stand in the way. The warning, if any, says what was set aside.
func Roster(ctx context.Context, repo *git.Repo, sources roster.Sources, change journal.Review) (_ *roster.Roster, warning string, err error) {
	sources.NoTeams = true // so that the change's own cannot stand in the way
	theirs, err := bringsRoster(ctx, repo, sources.ProjectFile(), change)
	if err != nil {
		return nil, "", err
	}
	if !theirs {
		r, err := sources.Load()
		if untrusted, ok := errors.AsType[*roster.Untrusted](err); ok {
			return untrusted.Without, fmt.Sprintf("%v, so it is left out; to allow it: team trust", untrusted), nil
		}
		return r, "", err
	}
	warning = "the change edits " + projectRoster + ", which has no effect on its own review"
	before, err := repo.ReadFile(ctx, change.From.Commit, projectRoster)
	if err == nil {
		r, err := sources.LoadWith(before)
		if err == nil {
			return r, warning, nil
		}
		warning += "; the version before the change is left out too: " + sanitize.Line(err.Error(), 300)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, "", err
	}
	r, err := roster.Sources{Home: sources.Home}.Load()
	return r, warning, err
}

// bringsRoster reports whether file, the roster in the user's checkout, may be the change's work.
// It is not when the checkout stands apart from the change and has a version of its own.
func bringsRoster(ctx context.Context, repo *git.Repo, file string, change journal.Review) (bool, error) {
	changes, err := repo.Changes(ctx, change.From.Commit, change.To.Commit)
	if err != nil {
		return false, err
	}
	paths := []string{projectRoster, filepath.Dir(projectRoster)} // the folder may be made a link
	if target, err := filepath.EvalSymlinks(file); err == nil {
		paths = append(paths, strings.TrimPrefix(target, repo.Root+"/"))
	}
	edited := slices.ContainsFunc(changes, func(c git.Change) bool {
		// In any case, as some file systems would find it.
		return slices.ContainsFunc(paths, func(path string) bool { return strings.EqualFold(path, c.Path) })
	})
	if !edited || change.Uncommitted {
		return edited, nil
	}
	head, err := repo.Head(ctx)
	if err != nil || head.Commit == "" {
		return true, err
	}
	if fork, err := repo.MergeBase(ctx, head.Commit, change.To.Commit); err != nil || fork != change.From.Commit {
		return true, err
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false, nil // loading it says what is wrong, if anything
	}
	have, err := os.ReadFile(file)
	theirs, _ := repo.ReadFile(ctx, change.To.Commit, projectRoster) // the change may delete it
	return bytes.Equal(have, theirs), err
}
