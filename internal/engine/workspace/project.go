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

// Project is what the engine has learned about the project's commands and installed packages. It is cached for the
// life of the process, so a resume sees what the user has changed.
type Project struct {
	log   *engine.Journal
	start *journal.Start
	repo  *git.Repo
	team  *roster.Roster
	world engine.World
	pool  *Pool

	// learned notes each set of copied files that has already been searched for secrets.
	learned sync.Map

	mu    sync.Mutex
	owned *deps.Installed
	trees map[string]toolchain.Survey
}

// Untouched returns the files without any of the work that the run judges: its base or, in a review and in the
// run that mends its red gate, the code from before the change.
func (pr *Project) Untouched() git.Snapshot {
	if pr.start.Review != nil {
		return pr.start.Review.From
	}
	return cmp.Or(pr.start.Unbroken, pr.start.Base)
}

// ownerFiles returns the snapshot that the user's installed packages are assumed to match.
func (pr *Project) ownerFiles() git.Snapshot {
	if pr.start.Review != nil {
		return pr.start.Review.From
	}
	return cmp.Or(pr.start.Yours, pr.start.Files())
}

// installed returns the folders of packages that the user has installed in the project, such as node_modules.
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
	// A search that was cancelled may be incomplete, so it is not cached.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	pr.owned, pr.trees = installed, map[string]toolchain.Survey{}
	return installed, nil
}

// surveyOf returns the tests, linters and installs that the manifests in the snapshot describe.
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
		// This test command fails even without any work. It stays a gate for changes to the sources that it covers,
		// so such work is unverified unless it gets the tests to run.
		case found.Sources != nil:
			tests = append(tests, roster.Command{Run: found.Test.Run, Paths: found.Sources})
		}
	}
	// Linters run before tests, so that they do not complain of files which the tests leave behind.
	project.Gates.Integration = withCommands(project.Gates.Integration, slices.Concat(checks, tests)...)
	return project
}

// FoundSoFar returns the outcome of each detected or proposed command that the run has tried so far.
func (pr *Project) FoundSoFar() []journal.Found {
	if !pr.finds() {
		return nil
	}
	return engine.Look(pr.log, func(s *runstate.State) []journal.Found { return s.Found })
}

// withCommands returns a copy of list, with each command of more that it lacks appended.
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

// outdatedInstalls returns the installs that must be run for the files, because a manifest differs from the one
// that the user's packages were installed for. It also returns the manifests that differ.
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

// Updates returns the commands that the user must run after these files are applied, to install the packages that
// they now need. It returns nil if there are none.
func (pr *Project) Updates(ctx context.Context, files git.Snapshot) (*journal.Update, error) {
	installs, manifests, err := pr.outdatedInstalls(ctx, files)
	update := &journal.Update{Manifests: manifests}
	for _, install := range installs {
		update.Commands = append(update.Commands, install.Update)
	}
	// If a manifest has changed and no known package manager reads it, the user's own setup commands are suggested.
	for _, c := range pr.team.Project.Setup {
		if len(installs) == 0 && len(manifests) > 0 && (!c.Scoped() || c.Paths.Match(manifests)) {
			update.Commands = append(update.Commands, c.Run)
		}
	}
	if len(update.Commands) == 0 {
		return nil, err
	}
	return update, err
}
