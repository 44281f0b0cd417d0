package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/deps"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/roster"
)

// survey is what an engine has learned of the project. It looks once, and a resume looks again.
type survey struct {
	mu        sync.Mutex
	installed *deps.Installed
	trees     map[string]toolchain.Survey

	finding sync.Mutex // held while found commands are tried
}

// untouched is the files before any of the work that the run judges.
func (r *Run) untouched() git.Snapshot {
	if r.Review != nil {
		return r.Review.From
	}
	return r.Base
}

// ownerFiles is the files that the owner's installed packages are taken to be for.
func (r *Run) ownerFiles() git.Snapshot {
	if r.Review != nil {
		return r.Review.From
	}
	return r.Files()
}

// installed returns what the owner has installed.
func (r *Run) installed(ctx context.Context) (*deps.Installed, error) {
	s := &r.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.installed != nil {
		return s.installed, nil
	}
	files, err := r.Repo.Files(ctx, r.untouched().Commit)
	if err != nil {
		return nil, err
	}
	installed := deps.Find(ctx, r.Project, files, r.world.Env)
	if ctx.Err() != nil { // it may have been cut short
		return nil, context.Cause(ctx)
	}
	s.installed, s.trees = installed, map[string]toolchain.Survey{}
	return installed, nil
}

// surveyOf reads the manifests among the files.
func (r *Run) surveyOf(ctx context.Context, at git.Snapshot) (toolchain.Survey, error) {
	installed, err := r.installed(ctx)
	if err != nil {
		return toolchain.Survey{}, err
	}
	s := &r.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.trees[at.Tree]; ok {
		return known, nil
	}
	files, err := r.Repo.Files(ctx, at.Commit)
	found := toolchain.Find(files, func(path string) string {
		data, readErr := r.Repo.ReadFile(ctx, at.Commit, path)
		err = errors.Join(err, readErr)
		return string(data)
	}, installed.Python)
	if err == nil {
		s.trees[at.Tree] = found
	}
	return found, err
}

// ProjectCommands is the setup and the gates now in force: the roster's or, where it has
// none, those that the run has found so far; and with either, the tests that the user named.
func (r *Run) ProjectCommands() roster.Project {
	project := r.Roster.Project
	for _, found := range r.foundSoFar() {
		project.Setup = withCommands(project.Setup, found.Setup...)
		if found.Failed == nil {
			project.Gates.Integration = withCommands(project.Gates.Integration, found.Test)
		}
	}
	for _, test := range r.Options.Tests {
		project.Gates.Integration = withCommands(project.Gates.Integration, roster.Command{Run: test})
	}
	return project
}

func (r *Run) foundSoFar() []journal.Found {
	if !r.finds() {
		return nil
	}
	return Look(r, func(s *journal.State) []journal.Found { return s.Found })
}

// withCommands returns a copy of list that has each of more.
func withCommands(list []roster.Command, more ...roster.Command) []roster.Command {
	list = slices.Clone(list)
	for _, c := range more {
		if !slices.ContainsFunc(list, c.Equal) {
			list = append(list, c)
		}
	}
	return list
}

// Commands returns the text of the project's commands.
func Commands(list []roster.Command) []string {
	commands := make([]string, len(list))
	for i, c := range list {
		commands[i] = c.Run
	}
	return commands
}

// changedManifests lists the manifests and lock files that differ between two snapshots.
func (r *Run) changedManifests(ctx context.Context, from, to git.Snapshot) ([]string, error) {
	changed, err := r.Changed(ctx, from, to)
	return slices.DeleteFunc(changed, func(file string) bool { return !toolchain.IsManifest(file) }), err
}

// outdatedInstalls returns the installs that the files call for, and that the owner's folders cannot stand in for.
func (r *Run) outdatedInstalls(ctx context.Context, files git.Snapshot) (installs []toolchain.Install, manifests []string, err error) {
	manifests, err = r.changedManifests(ctx, r.ownerFiles(), files)
	if err != nil || len(manifests) == 0 {
		return nil, nil, err
	}
	found, err := r.surveyOf(ctx, files)
	for _, install := range found.Installs {
		if slices.ContainsFunc(manifests, install.Reads) {
			installs = append(installs, install)
		}
	}
	return installs, manifests, err
}

// updates returns what the owner must run once the files are theirs, to install what those depend on.
func (r *Run) updates(ctx context.Context, files git.Snapshot) (*journal.Update, error) {
	installs, manifests, err := r.outdatedInstalls(ctx, files)
	update := &journal.Update{Manifests: manifests}
	for _, install := range installs {
		update.Commands = append(update.Commands, install.Update)
	}
	for _, c := range r.Roster.Project.Setup { // of a package manager that we do not know
		if len(installs) == 0 && len(manifests) > 0 && (!c.Scoped() || c.Paths.Match(manifests)) {
			update.Commands = append(update.Commands, c.Run)
		}
	}
	if len(update.Commands) == 0 {
		return nil, err
	}
	return update, err
}
