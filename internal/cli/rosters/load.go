// Package rosters loads and edits the team.json files for a command.
package rosters

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/git"
	"agent-team/internal/roster"
)

// Files are the home's team.json and that of the project that the user stands in.
type Files struct {
	place lookup.Place
	io    console.Console
}

// At returns the files that count at place.
func At(place lookup.Place, io console.Console) Files { return Files{place, io} }

// Load merges every layer, with that of the project that the user stands in, if any.
// It refuses a project's file that needs trust and lacks it.
func (f Files) Load(ctx context.Context) (*roster.Roster, error) {
	if !rosterAbove(f.place.Dir) {
		return f.LoadFor(nil)
	}
	repo, err := f.place.ProjectIfAny(ctx)
	if err != nil {
		return nil, err
	}
	return f.LoadFor(repo)
}

// LoadFor is Load for a given project, or for none.
func (f Files) LoadFor(repo *git.Repo) (*roster.Roster, error) { return f.Sources(repo).Load() }

// Sources are the files of a given project, or the home's alone for nil.
func (f Files) Sources(repo *git.Repo) roster.Sources {
	if repo == nil {
		return roster.Sources{Home: f.place.Home}
	}
	return roster.Sources{Home: f.place.Home, Root: repo.Root, Repository: repo.CommonDir}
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

// LoadToShow is Load for a command that only reports: it leaves out a project's file that lacks trust, and says so.
func (f Files) LoadToShow(ctx context.Context) (*roster.Roster, *roster.Untrusted, error) {
	r, err := f.Load(ctx)
	if untrusted, ok := errors.AsType[*roster.Untrusted](err); ok {
		return untrusted.Without, untrusted, nil
	}
	return r, nil, err
}

// Library is LoadToShow for a command that lists squads or pipelines, and only warns of what it leaves out.
func (f Files) Library(ctx context.Context) (*roster.Roster, error) {
	r, untrusted, err := f.LoadToShow(ctx)
	if untrusted != nil {
		f.io.Say("warning: left out %s, since it is not trusted", untrusted.Trust.File)
		f.io.Say("hint: %s", roster.TrustHint)
	}
	return r, err
}

// MemberNames lists the members, disabled ones too.
func MemberNames(r *roster.Roster) (names []string) {
	for _, m := range r.Members {
		names = append(names, m.Name)
	}
	return names
}
