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

// buildRecord notes which files were copied into a worktree and which setup commands were run in it, so that
// neither is repeated needlessly. It is stored beside the worktree.
type buildRecord struct {
	// Base is the tree of the worktree's HEAD when the files were copied.
	Base string   `json:"base"`
	Copy []string `json:"copy"` // the patterns of the files that were copied
	// Copies lists the user's folders of installed packages that were copied into the worktree.
	Copies []string               `json:"copies"`
	Setup  map[string]*setupState `json:"setup"`
}

// setupState notes whether one setup command has been run in a worktree, and what it produced.
type setupState struct {
	// On is the snapshot that the command was last run on. It is zero if the command must be run.
	On git.Snapshot `json:"on"`
	// Copied says that the command is an install that was skipped, because the user's installed packages were
	// copied.
	Copied bool `json:"copied"`
	// Passed says that the command has succeeded in this worktree since its base last changed.
	Passed bool `json:"passed"`
	// Builds says that the command's output is made from the source, so it must run again after any edit.
	Builds bool `json:"builds"`
	// Outputs lists the files and folders that the command created, apart from installed packages.
	Outputs []string `json:"outputs"`

	// Failed is set if the command failed and was then left out, so that the gates run without it.
	Failed *journal.Check `json:"failed,omitempty"`
}

func (b *buildRecord) state(command string) *setupState {
	if b.Setup[command] == nil {
		b.Setup[command] = &setupState{}
	}
	return b.Setup[command]
}

func (w *Workspace) builtMark() string { return w.Dir + ".built" }

// scratch returns a folder beside the worktree, for helper files such as the note of its port. No member can write
// it.
func (w *Workspace) scratch() string { return w.Dir + ".env" }

// readBuild returns the worktree's record. If that cannot be read it returns an empty one, so that everything is
// done again.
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

// build makes the worktree ready to run the project's commands: it copies the user's ignored files, and runs each
// setup command that is out of date. Nothing that it adds enters a snapshot. The error is a *brokenSetup if the
// files in p are why the setup failed.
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
	// A clean checkout must not keep build output that was made from other files.
	if w.isCheckout {
		if _, err := w.removeOutputs(due, record); err != nil {
			return err
		}
	}
	return w.setUp(ctx, p, due, record)
}

// bring copies the user's installed packages, and the ignored files that they asked to have copied, into the
// worktree. It does so again only when the worktree's base or the list of patterns changes.
func (w *Workspace) bring(ctx context.Context, p Place, record *buildRecord) error {
	patterns, err := w.project.CopyPatterns()
	// A clean checkout's base changes with every snapshot that it is given, which is no reason to copy again. When
	// it is reused for other work it is emptied, and its record is deleted.
	sameBase := record.Base == p.Base.Tree || w.isCheckout && record.Base != ""
	if err != nil || sameBase && slices.Equal(record.Copy, patterns) {
		return err
	}
	installed, err := w.project.installed(ctx)
	if err != nil || !installed.Any() && len(patterns)+len(record.Setup) == 0 {
		record.Base = p.Base.Tree
		return err
	}
	// A different base may need a different setup, so the setup commands are marked to run again.
	if !sameBase {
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

// copyInstalled copies the user's folders of installed packages into the worktree. It records the install commands
// that would have filled them as done, so that those are skipped.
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

// settle tells git to ignore the files that were copied or built, so that no later snapshot has them. It then saves
// the record of the worktree's setup.
func (w *Workspace) settle(ctx context.Context, p Place, record *buildRecord) error {
	if err := w.tree.Exclude(ctx, p.Files.Commit); err != nil {
		return err
	}
	w.at = p.Files
	return w.writeBuild(record)
}

// setupFor lists, in order, the setup commands that p names or, if it names none, those that the job's work needs.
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

// Reach is the files that some work has changed or is expected to change. It selects among the commands that are
// limited to certain paths.
type Reach struct {
	// Changed lists the files that the work has changed so far.
	Changed []string
	// Planned lists the names or globs that the plan expects the work to touch.
	Planned []string
}

// Calls reports whether the command applies to the work: it is not limited to certain paths, or the work touches
// them.
func (r Reach) Calls(c roster.Command) bool {
	return !c.Scoped() || c.Paths.Match(r.Changed) || c.Paths.MayMatch(r.Planned)
}

// SetupFor lists, in order, the setup commands that the files need, for work that touches the paths in reach.
func (pr *Project) SetupFor(ctx context.Context, files git.Snapshot, reach Reach) ([]string, error) {
	var setup []string
	// If the user has named no setup, the installs for changed manifests are added here. Otherwise nothing would
	// install a package that the work has added.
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

// OnlyInstalls reports whether every command is a package manager's install. A checkout that ran such a setup on
// other files can be reused: an install depends only on the manifests, and is run again if they change or if it
// builds from the source.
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

// isStale reports whether the setup command must be run, or run again, for the files in p.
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

// InstallOf reports whether the command is a package install that was detected in the project before any work, and
// returns its description.
func (pr *Project) InstallOf(ctx context.Context, command string) (toolchain.Install, bool, error) {
	found, err := pr.surveyOf(ctx, pr.Untouched())
	i := slices.IndexFunc(found.Installs, func(install toolchain.Install) bool { return install.Is(command) })
	if i < 0 {
		return toolchain.Install{}, false, err
	}
	return found.Installs[i], true, err
}

// WithoutCopied returns the setup without the installs that will be skipped, because the user's installed packages
// are copied instead.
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

// MustInstall reports whether the install command must really be run, because the run has seen that a copy of the
// user's installed packages does not work in its place.
func (pr *Project) MustInstall(command string) bool {
	_, seen := pr.log.Finished(mustInstallKey(command))
	return seen
}

// RefuseCopies makes every worktree run these install commands from now on, and not rely on a copy of the user's
// installed packages. The caller has seen the gate command failed fail with the copy, and pass after the installs.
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
