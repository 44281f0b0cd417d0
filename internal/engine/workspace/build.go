package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/deps"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// buildRecord is what a worktree has had besides its files. It is kept beside the worktree.
type buildRecord struct {
	Base   string                 `json:"base"`   // the tree of the worktree's HEAD at the time
	Copy   []string               `json:"copy"`   // the patterns of the files that were copied
	Copies []string               `json:"copies"` // the owner's installed folders that it has
	Setup  map[string]*setupState `json:"setup"`
}

// setupState is how one setup command stands in a worktree.
type setupState struct {
	On      git.Snapshot `json:"on"`      // the files that its effect is of; zero when it must be run
	Copied  bool         `json:"copied"`  // it has not run, and a copy of the owner's folder stands in for it
	Passed  bool         `json:"passed"`  // it has been done for this base before
	Builds  bool         `json:"builds"`  // what it leaves is made from the source, and is stale after any edit
	Outputs []string     `json:"outputs"` // the files and folders that it left, less installed packages

	Failed *journal.Check `json:"failed,omitempty"` // why the worktree goes without it
}

func (b *buildRecord) state(command string) *setupState {
	if b.Setup[command] == nil {
		b.Setup[command] = &setupState{}
	}
	return b.Setup[command]
}

func (w *Workspace) builtMark() string { return w.Dir + ".built" }

// scratch is a folder beside the worktree for what its environment needs. No member can write it.
func (w *Workspace) scratch() string { return w.Dir + ".env" }

// readBuild takes a record that cannot be read for none, so that everything is done again.
func (w *Workspace) readBuild() *buildRecord {
	var record buildRecord
	data, err := os.ReadFile(w.builtMark())
	if err != nil || json.Unmarshal(data, &record) != nil || record.Setup == nil {
		return &buildRecord{Setup: map[string]*setupState{}}
	}
	return &record
}

func (w *Workspace) writeBuild(record *buildRecord) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return os.WriteFile(w.builtMark(), data, 0o600)
}

func (w *Workspace) forgetBuild() error {
	if err := os.Remove(w.builtMark()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// build makes a checkout of files able to build, with nothing in it that was made from other files.
// Nothing that it brings enters a snapshot. A *brokenSetup says that the files themselves are why it failed.
func (w *Workspace) build(ctx context.Context, p Place) error {
	setup, err := w.setupFor(ctx, p)
	if err != nil {
		return err
	}
	record := w.readBuild()
	if err := w.bring(ctx, p, record); err != nil {
		return err
	}
	var due []string
	for _, command := range setup {
		stale, err := w.isStale(ctx, p, command, record.state(command))
		if err != nil {
			return err
		}
		if stale {
			due = append(due, command)
		}
	}
	if len(due) == 0 {
		return nil
	}
	if w.isCheckout { // what was built from other files must not outlast them
		if _, err := w.removeOutputs(due, record); err != nil {
			return err
		}
	}
	return w.setUp(ctx, p, due, record)
}

// bring copies the owner's installed packages and the files that were asked for, once for each base.
func (w *Workspace) bring(ctx context.Context, p Place, record *buildRecord) error {
	patterns, err := w.project.CopyPatterns()
	// A checkout's HEAD follows its files, and it is scrubbed before it serves another base.
	sameBase := record.Base == p.Base.Tree || w.isCheckout && record.Base != ""
	if err != nil || sameBase && slices.Equal(record.Copy, patterns) {
		return err
	}
	installed, err := w.project.installed(ctx)
	if err != nil || !installed.Any() && len(patterns)+len(record.Setup) == 0 {
		record.Base = p.Base.Tree
		return err
	}
	if !sameBase { // another base may need another setup
		for _, state := range record.Setup {
			if !state.Copied {
				*state = setupState{Outputs: state.Outputs}
			}
		}
	}
	record.Base, record.Copy = p.Base.Tree, patterns
	w.Touch()
	if err := w.copyInstalled(ctx, installed, record); err != nil {
		return err
	}
	if err := w.copyFiles(ctx, installed, patterns); err != nil {
		return fmt.Errorf("copy the project's ignored files: %w", err)
	}
	return w.settle(ctx, p, record)
}

// copyInstalled notes each install that a copy stands in for as done, on the owner's files.
func (w *Workspace) copyInstalled(ctx context.Context, installed *deps.Installed, record *buildRecord) error {
	copied, err := installed.CopyTo(ctx, w.Dir, w.scratch(), func(folder string) bool {
		_, refused := w.log.Finished(noCopyKey(folder))
		return refused
	})
	if err != nil {
		return stopIfUnsettled(err)
	}
	record.Copies = engine.Distinct(record.Copies, copied)
	found, err := w.project.surveyOf(ctx, w.project.Untouched())
	for _, install := range found.Installs {
		if !slices.Contains(copied, install.Folder) || !installed.Serves(install.Folder) {
			continue
		}
		for _, command := range append(Texts(w.team.Project.Setup), install.Command.Run) {
			if install.Is(command) {
				record.Setup[command] = &setupState{On: w.project.ownerFiles(), Copied: true, Passed: true}
			}
		}
	}
	return err
}

// settle keeps all that was brought or built out of later snapshots, and records it.
func (w *Workspace) settle(ctx context.Context, p Place, record *buildRecord) error {
	if err := w.tree.Exclude(ctx, p.Files.Commit); err != nil {
		return err
	}
	w.at = p.Files
	return w.writeBuild(record)
}

// setupFor lists the setup commands that the place calls for, in their order.
func (w *Workspace) setupFor(ctx context.Context, p Place) ([]string, error) {
	if p.Setup != nil {
		return p.Setup.Commands, nil
	}
	var changed []string
	if slices.ContainsFunc(w.project.Commands().Setup, roster.Command.Scoped) {
		var err error
		changed, err = w.changed(ctx, p)
		if err != nil {
			return nil, err
		}
	}
	return w.project.SetupFor(ctx, p.Files, Reach{Changed: changed, Planned: w.plannedFiles()})
}

// Reach is the part of the project that some work is in.
type Reach struct {
	Changed []string // files
	Planned []string // the names or globs that a plan expects it to touch
}

// Calls reports whether such work calls for the command.
func (r Reach) Calls(c roster.Command) bool {
	return !c.Scoped() || c.Paths.Match(r.Changed) || c.Paths.MayMatch(r.Planned)
}

// SetupFor lists the setup commands that the files need for work of this reach, in their order.
func (pr *Project) SetupFor(ctx context.Context, files git.Snapshot, reach Reach) ([]string, error) {
	var setup []string
	// With no setup of the user's, nothing else would install what the work has added.
	if project := pr.team.Project; project.Setup == nil && project.Detects() {
		installs, _, err := pr.outdatedInstalls(ctx, files)
		if err != nil {
			return nil, err
		}
		for _, install := range installs {
			setup = append(setup, install.Command.Run)
		}
	}
	gone, err := pr.OutdatedFinds(ctx, files)
	for _, c := range pr.Commands().Setup {
		if _, outdated := gone[c.Run]; reach.Calls(c) && !outdated && !slices.Contains(setup, c.Run) {
			setup = append(setup, c.Run)
		}
	}
	return setup, err
}

// OnlyInstalls reports whether each of the commands is a package manager's install. What one of those makes is
// known to depend on its manifests alone, unless it builds from the source, and then it is repeated.
func (pr *Project) OnlyInstalls(ctx context.Context, setup []string) (bool, error) {
	for _, command := range setup {
		if _, known, err := pr.InstallOf(ctx, command); err != nil || !known {
			return false, err
		}
	}
	return true, nil
}

func (w *Workspace) plannedFiles() []string {
	return engine.Look(w.log, func(s *runstate.State) []string {
		if s.Plan == nil {
			return nil
		}
		subtask, _ := s.Plan.Subtask(w.job.Subtask())
		return subtask.Files
	})
}

// isStale reports whether the command must be run for the place.
func (w *Workspace) isStale(ctx context.Context, p Place, command string, state *setupState) (bool, error) {
	switch {
	case state.On.Tree == "", state.Copied && (w.installs || w.project.MustInstall(command)):
		return true, nil
	case state.On.Tree == p.Files.Tree:
		return false, nil
	case state.Builds:
		return true, nil
	case p.Probe:
		return false, nil
	}
	manifests, err := w.project.ChangedManifests(ctx, state.On, p.Files)
	if err != nil || len(manifests) == 0 {
		return false, err
	}
	install, known, err := w.project.InstallOf(ctx, command)
	return !known || slices.ContainsFunc(manifests, install.Reads), err
}

// InstallOf finds the command among the installs of the untouched project.
func (pr *Project) InstallOf(ctx context.Context, command string) (toolchain.Install, bool, error) {
	found, err := pr.surveyOf(ctx, pr.Untouched())
	i := slices.IndexFunc(found.Installs, func(install toolchain.Install) bool { return install.Is(command) })
	if i < 0 {
		return toolchain.Install{}, false, err
	}
	return found.Installs[i], true, err
}

// WithoutCopied leaves out the installs that will not run, since a copy of the owner's folder stands in for them.
func (pr *Project) WithoutCopied(ctx context.Context, setup []roster.Command) ([]roster.Command, error) {
	installed, err := pr.installed(ctx)
	if err != nil {
		return nil, err
	}
	var left []roster.Command
	for _, command := range setup {
		install, known, err := pr.InstallOf(ctx, command.Run)
		if err != nil {
			return nil, err
		}
		if !known || !installed.Serves(install.Folder) || pr.MustInstall(command.Run) {
			left = append(left, command)
		}
	}
	return left, nil
}

// removeOutputs deletes what the commands have built, and reports whether there was any.
func (w *Workspace) removeOutputs(commands []string, record *buildRecord) (removed bool, err error) {
	for _, command := range commands {
		state := record.state(command)
		for _, name := range state.Outputs {
			removed, err = true, errors.Join(err, w.removeFile(name))
		}
		state.Outputs = nil
	}
	return removed, err
}

func mustInstallKey(command string) string { return "must-install/" + engine.Digest(command) }

// MustInstall reports whether the run has seen that a copy of the owner's folder cannot stand in for the command.
func (pr *Project) MustInstall(command string) bool {
	_, seen := pr.log.Finished(mustInstallKey(command))
	return seen
}

// RefuseCopies has every worktree run these installs from now on, because a gate failed on a copy and passes after them.
func (pr *Project) RefuseCopies(installs []string, failed journal.Check) (err error) {
	for _, command := range installs {
		err = errors.Join(err, pr.log.AppendOnce(journal.Event{
			Type: journal.Noted, Key: mustInstallKey(command),
			Text: "a copy of what you have installed does not pass " + failed.Quoted() +
				", so each worktree runs " + journal.Quote(command),
		}))
	}
	return err
}
