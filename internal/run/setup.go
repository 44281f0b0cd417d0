package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/roster"
)

// builtMark says that the worktree beside it has had the project's copied files. It names the base that
// this was on, and then the setup commands that it has had.
func (w *Workspace) builtMark() string { return w.Dir + ".built" }

func (w *Workspace) forgetBuild() error {
	if err := os.Remove(w.builtMark()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// build makes a checkout of files able to build. Nothing that it brings enters a snapshot.
func (w *Workspace) build(ctx context.Context, p Place) error {
	files, copied := p.Files, 0
	mark, err := os.ReadFile(w.builtMark())
	had := strings.Split(string(mark), "\x00")
	if err != nil || had[0] != p.Base.Tree { // another base may have other dependencies
		had = []string{p.Base.Tree}
		if copied, err = w.copyFiles(ctx); err != nil {
			return fmt.Errorf("copy the project's ignored files: %w", err)
		}
	}
	setup, err := w.dueSetup(ctx, p, had)
	if err != nil || copied == 0 && len(setup) == 0 {
		return err
	}
	w.touch()
	for _, command := range setup {
		check, err := w.shell(ctx, command, "setup", nil)
		if err != nil {
			return err
		}
		if check.Colour != journal.Green {
			// Or a resume would take what it left for a person's edits.
			if err := w.tree.Reset(ctx, files.Commit, w.head); err != nil {
				return err
			}
			return Halted(journal.Stopped, "the project's setup failed, so the work was not judged: %s", check).
				Hint("its output is in %s", w.run.Path(check.Log)).Hint("mend project.setup in team.json")
		}
	}
	if err := w.tree.Exclude(ctx, files.Commit); err != nil {
		return err
	}
	w.at = files
	return os.WriteFile(w.builtMark(), []byte(strings.Join(append(had, setup...), "\x00")), 0o600)
}

// copyFiles brings the files that project.copy and .worktreeinclude name, and returns their number.
func (w *Workspace) copyFiles(ctx context.Context) (int, error) {
	patterns := w.run.Roster.Project.Copy
	if file, err := os.Open(filepath.Join(w.run.Project, ".worktreeinclude")); err == nil {
		defer file.Close()
		text, err := plain.Read(file, 1<<20)
		if err != nil {
			return 0, fmt.Errorf(".worktreeinclude: %w", err)
		}
		patterns = slices.Concat(patterns, strings.Split(text, "\n"))
	}
	if len(patterns) == 0 {
		return 0, nil
	}
	paths, err := w.run.Repo.Ignored(ctx, patterns)
	if err != nil {
		return 0, err
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	for _, name := range paths {
		if _, err := root.Lstat(name); err == nil {
			continue // it is not ignored, so the snapshot brought it
		}
		if err := copyInto(root, name, filepath.Join(w.run.Project, name)); err != nil {
			return 0, err
		}
	}
	return len(paths), nil
}

func copyInto(root *os.Root, name, source string) error {
	info, err := os.Lstat(source)
	if err == nil {
		err = root.MkdirAll(filepath.Dir(name), 0o755)
	}
	if err != nil {
		return err
	}
	if target, err := os.Readlink(source); err == nil {
		return root.Symlink(target, name)
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return root.WriteFile(name, data, info.Mode().Perm())
}

// Commands returns the text of the project's commands.
func Commands(list []roster.Command) []string {
	commands := make([]string, len(list))
	for i, c := range list {
		commands[i] = c.Run
	}
	return commands
}

// dueSetup returns the setup commands that the place calls for and the worktree has not had.
func (w *Workspace) dueSetup(ctx context.Context, p Place, had []string) ([]string, error) {
	setup := slices.DeleteFunc(slices.Clone(w.run.Roster.Project.Setup), func(c roster.Command) bool { return slices.Contains(had, c.Run) })
	if !slices.ContainsFunc(setup, roster.Command.Scoped) {
		return Commands(setup), nil
	}
	changed, err := w.changed(ctx, p)
	planned := Look(w.run, func(s *journal.State) []string {
		if s.Plan == nil {
			return nil
		}
		subtask, _ := s.Plan.Subtask(w.job.Subtask())
		return subtask.Files
	})
	return Commands(slices.DeleteFunc(setup, func(c roster.Command) bool {
		return c.Scoped() && !c.Paths.Match(changed) && !c.Paths.Match(p.For) && !c.Paths.MayMatch(planned)
	})), err
}
