package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/deps"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// Project is what an engine has learned of the project's commands and packages. It looks once, and a resume looks again.
type Project struct {
	log   *engine.Journal
	start *journal.Start
	repo  *git.Repo
	team  *roster.Roster
	world engine.World
	pool  *Pool

	learned sync.Map // the sets of files whose secrets the run knows

	mu    sync.Mutex
	owned *deps.Installed
	trees map[string]toolchain.Survey
}

// Untouched is the files before any of the work that the run judges.
func (pr *Project) Untouched() git.Snapshot {
	if pr.start.Review != nil {
		return pr.start.Review.From
	}
	return pr.start.Base
}

// ownerFiles is the files that the owner's installed packages are taken to be for.
func (pr *Project) ownerFiles() git.Snapshot {
	if pr.start.Review != nil {
		return pr.start.Review.From
	}
	return cmp.Or(pr.start.Yours, pr.start.Files())
}

// installed returns what the owner has installed.
func (pr *Project) installed(ctx context.Context) (*deps.Installed, error) {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	if pr.owned != nil {
		return pr.owned, nil
	}
	files, err := pr.repo.Files(ctx, pr.Untouched().Commit)
	if err != nil {
		return nil, err
	}
	installed := deps.Find(ctx, pr.start.Project, files, pr.world.Env, pr.stock())
	if ctx.Err() != nil { // it may have been cut short
		return nil, context.Cause(ctx)
	}
	pr.owned, pr.trees = installed, map[string]toolchain.Survey{}
	return installed, nil
}

// surveyOf reads the manifests among the files.
func (pr *Project) surveyOf(ctx context.Context, at git.Snapshot) (toolchain.Survey, error) {
	installed, err := pr.installed(ctx)
	if err != nil {
		return toolchain.Survey{}, err
	}
	pr.mu.Lock()
	defer pr.mu.Unlock()
	if known, ok := pr.trees[at.Tree]; ok {
		return known, nil
	}
	files, err := pr.repo.Files(ctx, at.Commit)
	found := toolchain.Find(files, func(path string) string {
		data, readErr := pr.repo.ReadFile(ctx, at.Commit, path)
		err = errors.Join(err, readErr)
		return string(data)
	}, installed.Python)
	if err == nil {
		pr.trees[at.Tree] = found
	}
	return found, err
}

// Commands is the project's setup and gates: the roster's or, where it has none, those that the run has found so far.
func (pr *Project) Commands() roster.Project {
	project := pr.team.Project
	var checks, tests []roster.Command
	for _, found := range pr.FoundSoFar() {
		project.Setup = withCommands(project.Setup, found.Setup...)
		switch {
		case found.Failed == nil && found.IsCheck:
			checks = append(checks, found.Test)
		case found.Failed == nil:
			tests = append(tests, found.Test)
		case found.Sources != nil: // work on its sources is in doubt unless it makes these tests run
			tests = append(tests, roster.Command{Run: found.Test.Run, Paths: found.Sources})
		}
	}
	// The checks go first, so that they find nothing which the tests leave behind.
	project.Gates.Integration = withCommands(project.Gates.Integration, slices.Concat(checks, tests)...)
	return project
}

// FoundSoFar returns how the suggested commands have come out, as far as they have been tried.
func (pr *Project) FoundSoFar() []journal.Found {
	if !pr.finds() {
		return nil
	}
	return engine.Look(pr.log, func(s *runstate.State) []journal.Found { return s.Found })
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

// Texts returns the text of the project's commands.
func Texts(list []roster.Command) []string {
	commands := make([]string, len(list))
	for i, c := range list {
		commands[i] = c.Run
	}
	return commands
}

// ChangedManifests lists the manifests and lock files that differ between two snapshots.
func (pr *Project) ChangedManifests(ctx context.Context, from, to git.Snapshot) ([]string, error) {
	changed, err := pr.repo.Changed(ctx, from, to)
	return slices.DeleteFunc(changed, func(file string) bool { return !toolchain.IsManifest(file) }), err
}

// outdatedInstalls returns the installs that the files call for, and that the owner's folders cannot stand in for.
func (pr *Project) outdatedInstalls(ctx context.Context, files git.Snapshot) (installs []toolchain.Install, manifests []string, err error) {
	manifests, err = pr.ChangedManifests(ctx, pr.ownerFiles(), files)
	if err != nil || len(manifests) == 0 {
		return nil, nil, err
	}
	found, err := pr.surveyOf(ctx, files)
	for _, install := range found.Installs {
		if slices.ContainsFunc(manifests, install.Reads) {
			installs = append(installs, install)
		}
	}
	return installs, manifests, err
}

// Updates returns what the owner must run once the files are theirs, to install what those depend on.
func (pr *Project) Updates(ctx context.Context, files git.Snapshot) (*journal.Update, error) {
	installs, manifests, err := pr.outdatedInstalls(ctx, files)
	update := &journal.Update{Manifests: manifests}
	for _, install := range installs {
		update.Commands = append(update.Commands, install.Update)
	}
	for _, c := range pr.team.Project.Setup { // of a package manager that we do not know
		if len(installs) == 0 && len(manifests) > 0 && (!c.Scoped() || c.Paths.Match(manifests)) {
			update.Commands = append(update.Commands, c.Run)
		}
	}
	if len(update.Commands) == 0 {
		return nil, err
	}
	return update, err
}
