package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"agent-team/internal/confine"
	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/deps"
	"agent-team/internal/project/toolchain"
)

// brokenSetup is the error of a setup command that fails because of the files that it was run on. A gate on those
// files counts as red.
type brokenSetup struct{ check journal.Check }

func (b *brokenSetup) Error() string { return b.check.String() }

// UnlessBroken returns nil if err only says that the work's files break the setup, and otherwise err. A worker gets
// its worktree even then, since fixing those files is its job.
func UnlessBroken(err error) error {
	if _, broken := errors.AsType[*brokenSetup](err); broken {
		return nil
	}
	return err
}

// setupPass is one run of the setup commands that a worktree needs, with its retries.
type setupPass struct {
	*Workspace
	place    Place
	commands []string
	record   *buildRecord
	confined map[string]bool
}

// setUp runs the setup commands. Those that the user has named run unconfined on the user's own files, since they
// may need to install anywhere. On any other files they could execute what a member wrote, so they are confined.
// Detected commands are always confined.
func (w *Workspace) setUp(ctx context.Context, p Place, commands []string, record *buildRecord) error {
	pass := setupPass{w, p, commands, record, map[string]bool{}}
	for _, command := range commands {
		state := record.state(command)
		pass.confined[command] = !pass.isUsers(command) || p.Files.Tree != w.project.ownerFiles().Tree
		state.On, state.Copied, state.Failed = git.Snapshot{}, false, nil
	}
	// The record is saved first, so that a command which is interrupted is known to need running again.
	if err := w.writeBuild(record); err != nil {
		return err
	}
	failed, err := pass.runAll(ctx)
	if err == nil && failed != nil && !p.ExpectRed {
		failed, err = pass.runAfresh(ctx, failed)
	}
	if err == nil && failed != nil && !p.ExpectRed {
		failed, err = pass.runWithoutCopies(ctx, failed)
	}
	if err == nil && failed != nil {
		err = pass.blame(ctx, *failed)
	}
	if err != nil {
		return pass.putBack(ctx, err)
	}
	for _, command := range commands {
		state := record.state(command)
		state.On, state.Passed = p.Files, true
	}
	return w.settle(ctx, p, record)
}

func (s setupPass) isUsers(command string) bool {
	return slices.Contains(Texts(s.team.Project.Setup), command)
}

// runAll returns the first command that fails, or nil. It notes what each one builds.
func (s setupPass) runAll(ctx context.Context) (*journal.Check, error) {
	installed, err := s.project.installed(ctx)
	if err != nil {
		return nil, err
	}
	s.Touch()
	before, err := s.tree.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	// Once one command has built something, every later one counts as building too, since it may write into the
	// same folder without creating a new name.
	builds := false
	for _, command := range s.commands {
		check, err := s.shell(ctx, shellCommand{
			Command: Command{Text: command}, kind: setupKind, confined: s.confined[command],
			isOwnersSetup: s.place.Files.Tree == s.project.ownerFiles().Tree,
		})
		if err != nil {
			return nil, err
		}
		after, err := s.tree.Untracked(ctx)
		if err != nil {
			return nil, err
		}
		state := s.record.state(command)
		for _, name := range after {
			if _, old := slices.BinarySearch(before, name); !old && !deps.IsInstalled(s.Dir, name) && !slices.Contains(state.Outputs, name) {
				state.Outputs = append(state.Outputs, name)
			}
		}
		builds = builds || len(state.Outputs) > 0
		state.Builds, before = builds || installed.HoldsSource(s.Dir), after
		if check.Colour != journal.Green {
			return &check.Check, nil
		}
	}
	return nil, nil
}

// runAfresh retries a setup that used to pass, after removing what it built earlier. Many scripts fail when their
// output already exists.
func (s setupPass) runAfresh(ctx context.Context, failed *journal.Check) (*journal.Check, error) {
	if !s.record.state(failed.Command).Passed {
		return failed, nil
	}
	removed, err := s.removeOutputs(s.commands, s.record)
	if err != nil || !removed {
		return failed, err
	}
	return s.runOn(ctx, s.place.Files)
}

// runWithoutCopies retries the user's setup after removing the copies of their installed packages. Some commands,
// such as uv venv, fail if the folder that they create already exists. If the retry passes, no worktree of the run
// gets those copies again.
func (s setupPass) runWithoutCopies(ctx context.Context, failed *journal.Check) (*journal.Check, error) {
	if !s.isUsers(failed.Command) || s.record.state(failed.Command).Passed {
		return failed, nil
	}
	found, err := s.project.surveyOf(ctx, s.project.Untouched())
	unwanted := slices.DeleteFunc(slices.Clone(s.record.Copies), func(folder string) bool {
		return slices.ContainsFunc(found.Installs, func(install toolchain.Install) bool {
			return install.Folder == folder && slices.ContainsFunc(Texts(s.team.Project.Setup), install.Is)
		})
	})
	if err != nil || len(unwanted) == 0 {
		return failed, err
	}
	for _, folder := range unwanted {
		err = errors.Join(err, s.removeFile(folder))
	}
	if err != nil {
		return nil, err
	}
	again, err := s.runOn(ctx, s.place.Files)
	if err != nil || again != nil {
		return failed, errors.Join(err, s.copyAgain(ctx))
	}
	for _, folder := range unwanted {
		err = errors.Join(err, s.log.AppendOnce(journal.Event{Type: journal.Noted, Key: noCopyKey(folder)}))
	}
	return nil, err
}

func noCopyKey(folder string) string { return "no-copy/" + engine.Digest(folder) }

// copyAgain replaces the copies of the user's installed packages with fresh ones, since a failed install may have
// damaged them.
func (s setupPass) copyAgain(ctx context.Context) error {
	installed, err := s.project.installed(ctx)
	for _, folder := range s.record.Copies {
		err = errors.Join(err, s.removeFile(folder))
	}
	if err == nil {
		_, err = installed.CopyTo(ctx, s.Dir, s.scratch(), func(folder string) bool { return !slices.Contains(s.record.Copies, folder) })
	}
	return err
}

// runOn removes what the setup has built, resets the worktree to these files, and runs the setup again.
func (s setupPass) runOn(ctx context.Context, files git.Snapshot) (*journal.Check, error) {
	if _, err := s.removeOutputs(s.commands, s.record); err != nil {
		return nil, err
	}
	if err := s.tree.Reset(ctx, files.Commit, s.head); err != nil {
		return nil, err
	}
	return s.runAll(ctx)
}

// blame decides what a failed setup command means. It is the work's fault, and a *brokenSetup, if the same commands
// pass without the work. blame returns nil only if it found another way to set the worktree up.
func (s setupPass) blame(ctx context.Context, failed journal.Check) error {
	if s.place.ExpectRed || s.place.Setup != nil && s.place.Setup.Trial {
		return &brokenSetup{failed}
	}
	fault, err := s.diagnose(ctx, failed)
	if err != nil {
		return err
	}
	deniedWrite := s.isUsers(failed.Command) && s.confined[failed.Command] && (fault == nil || fault.Kind == WriteDenied)
	if s.place.Files.Tree == s.project.Untouched().Tree {
		if deniedWrite {
			return s.onOwnersFiles(ctx, failed)
		}
		return s.stop(fault, failed)
	}
	before := s
	before.commands, err = s.ofUntouched(ctx)
	if err != nil {
		return err
	}
	// The command is for a sub-project that the work has added, so it cannot be compared with a run on the base.
	if !slices.Contains(before.commands, failed.Command) {
		return s.goWithout(ctx, failed)
	}
	failedBefore, err := before.runOn(ctx, s.project.Untouched())
	switch {
	case err != nil:
		return err
	case failedBefore == nil && fault != nil && (fault.Kind == FullDisk || fault.Kind == NoNetwork):
		// The base may have passed only because its packages were cached, and needed no network or disk space. So
		// the run stops once for this fault, before the work is blamed.
		return cmp.Or(s.pool.StopOnce(fault, failed), error(&brokenSetup{failed}))
	case failedBefore == nil:
		return &brokenSetup{failed}
	case !s.isUsers(failed.Command):
		return s.goWithout(ctx, failed)
	case deniedWrite:
		return s.onOwnersFiles(ctx, failed)
	}
	return s.stop(fault, failed)
}

// goWithout runs the setup again without a detected command that fails here. The user never asked for that command,
// and the gates may pass without it.
func (s setupPass) goWithout(ctx context.Context, failed journal.Check) error {
	s.record.state(failed.Command).Failed = &failed
	if err := s.log.Say(journal.Warned, "", "%s, so the tests run without it, on what you have installed", failed); err != nil {
		return err
	}
	if err := s.copyAgain(ctx); err != nil {
		return err
	}
	s.commands = slices.DeleteFunc(slices.Clone(s.commands), func(command string) bool { return command == failed.Command })
	next, err := s.runOn(ctx, s.place.Files)
	if err != nil || next == nil {
		return err
	}
	return s.blame(ctx, *next)
}

// ofUntouched returns the setup commands that also apply without the work. It leaves out the installs of
// sub-projects that the work has added.
func (s setupPass) ofUntouched(ctx context.Context) (commands []string, err error) {
	inForce := Texts(s.project.Commands().Setup)
	for _, command := range s.commands {
		_, known, err := s.project.InstallOf(ctx, command)
		if err != nil {
			return nil, err
		}
		if known || slices.Contains(inForce, command) {
			commands = append(commands, command)
		}
	}
	return commands, nil
}

// onOwnersFiles handles a setup of the user's that fails when confined, and so cannot be run on a member's work. It
// runs the setup unconfined on the user's own files, and then puts the work in their place. It stops the run if
// that result would be wrong for the work: when a manifest has changed, or the setup builds from the source.
func (s setupPass) onOwnersFiles(ctx context.Context, failed journal.Check) error {
	owners := s.project.ownerFiles()
	for _, command := range s.commands {
		s.confined[command] = !s.isUsers(command)
	}
	if err := s.startAgain(ctx, owners); err != nil {
		return err
	}
	again, err := s.runAll(ctx)
	if err != nil {
		return err
	}
	if again != nil {
		return s.stop(nil, *again)
	}
	manifests, err := s.project.ChangedManifests(ctx, owners, s.place.Files)
	if err != nil {
		return err
	}
	builds := func(command string) bool { return s.record.state(command).Builds }
	if len(manifests) > 0 || slices.ContainsFunc(s.commands, builds) {
		const denied = "%s when it was confined, as it is on a member's work, so the work was not judged"
		return engine.Halted(journal.Stopped, denied, failed).
			With(s.log.OutputHint("its output", failed.Log)).Hint("%s", confine.Hint)
	}
	if err := s.tree.Exclude(ctx, owners.Commit); err != nil {
		return err
	}
	if err := s.tree.Reset(ctx, s.place.Files.Commit, s.head); err != nil {
		return err
	}
	const warning = "%s fails when it is confined, so the work is tested on what it installed for your own files; " +
		"add what it writes to rules.writable"
	return s.log.Say(journal.Warned, "", warning, failed.Quoted())
}

// startAgain empties the worktree of anything that a member's code has written. It then fills it with these files,
// and with fresh copies of the user's packages and ignored files.
func (s setupPass) startAgain(ctx context.Context, files git.Snapshot) error {
	if err := s.tree.Reset(ctx, files.Commit, s.head); err != nil {
		return err
	}
	if err := s.tree.Scrub(ctx); err != nil {
		return err
	}
	*s.record = buildRecord{Setup: map[string]*setupState{}}
	return s.bring(ctx, Place{Files: files, Base: s.place.Base}, s.record)
}

func (s setupPass) stop(fault *Fault, failed journal.Check) error {
	if fault != nil {
		return s.pool.StopFor(fault, failed)
	}
	remedy := "mend project.setup in team.json"
	if !s.isUsers(failed.Command) {
		remedy = "name a command that works as project.setup in team.json"
	}
	return engine.Halted(journal.Stopped, "the project's setup failed, so the work was not judged: %s", failed).
		With(s.log.OutputHint("its output", failed.Log)).Hint("%s", remedy)
}

// putBack removes what a failed setup has left in the worktree, and returns the failure. Otherwise a resume would
// mistake those files for the user's edits.
func (s setupPass) putBack(ctx context.Context, failure error) error {
	if ctx.Err() != nil {
		return failure
	}
	_, err := s.removeOutputs(s.commands, s.record)
	if err == nil {
		err = s.tree.Reset(ctx, s.place.Files.Commit, s.head)
	}
	if err == nil {
		s.at = s.place.Files
		err = s.writeBuild(s.record)
	}
	if _, broken := errors.AsType[*brokenSetup](failure); broken && err != nil {
		return err
	}
	return failure
}
