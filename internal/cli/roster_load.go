package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"agent-team/internal/git"
	"agent-team/internal/roster"
)

// roster loads every layer, with that of the project that the user stands in, if any.
// It refuses a project's file that needs trust and lacks it.
func (a *app) roster(ctx context.Context) (*roster.Roster, error) {
	if !rosterAbove(a.dir) {
		return a.rosterOf(nil)
	}
	repo, err := a.projectIfAny(ctx)
	if err != nil {
		return nil, err
	}
	return a.rosterOf(repo)
}

// rosterOf is roster for a given project, or for none.
func (a *app) rosterOf(repo *git.Repo) (*roster.Roster, error) { return a.sources(repo).Load() }

func (a *app) sources(repo *git.Repo) roster.Sources {
	if repo == nil {
		return roster.Sources{Home: a.home}
	}
	return roster.Sources{Home: a.home, Root: repo.Root, Repository: repo.CommonDir}
}

// rosterAbove reports whether dir could be in a project with a roster. Where it is not, git is not needed.
func rosterAbove(dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return true
	}
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Dir(roster.Sources{Root: dir}.ProjectFile())); err == nil {
			return true
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

// rosterToShow is roster for a command that only reports: it leaves out a project's file that lacks trust, and says so.
func (a *app) rosterToShow(ctx context.Context) (*roster.Roster, *roster.Untrusted, error) {
	r, err := a.roster(ctx)
	if untrusted, ok := errors.AsType[*roster.Untrusted](err); ok {
		return untrusted.Without, untrusted, nil
	}
	return r, nil, err
}

// library is rosterToShow for a command that lists squads or pipelines, and only warns of what it leaves out.
func (a *app) library(ctx context.Context) (*roster.Roster, error) {
	r, untrusted, err := a.rosterToShow(ctx)
	if untrusted != nil {
		a.say("warning: left out %s, since it is not trusted", untrusted.Trust.File)
		a.say("hint: %s", roster.TrustHint)
	}
	return r, err
}

func memberNames(r *roster.Roster) (names []string) {
	for _, m := range r.Members {
		names = append(names, m.Name)
	}
	return names
}
