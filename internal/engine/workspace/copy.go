package workspace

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
	"agent-team/internal/project/deps"
	"agent-team/internal/sanitize"
)

// CopyPatterns are those of the files that the owner agreed to, of project.copy and of .worktreeinclude.
func (pr *Project) CopyPatterns() ([]string, error) {
	answers, err := ReadCopyAnswers(pr.world.Home, pr.start.Project)
	if err != nil {
		return nil, err
	}
	patterns := slices.Concat(answers.patterns(), pr.team.Project.Copy)
	file, err := os.Open(filepath.Join(pr.start.Project, ".worktreeinclude"))
	if err != nil {
		return patterns, nil //nolint:nilerr // there need be none
	}
	defer file.Close()
	text, err := sanitize.Read(file, 1<<20)
	if err != nil {
		return nil, fmt.Errorf(".worktreeinclude: %w", err)
	}
	return slices.Concat(patterns, strings.Split(text, "\n")), nil
}

// keptFiles returns the run's copy of the owner's untracked files that match the patterns.
func (pr *Project) keptFiles(ctx context.Context, installed *deps.Installed, patterns []string) (deps.Files, error) {
	return installed.KeepFiles(ctx, "copy\n"+strings.Join(patterns, "\n"), func() ([]string, error) {
		names, err := pr.repo.Ignored(ctx, patterns)
		return slices.DeleteFunc(names, installed.Holds), err // those come with the installed packages
	})
}

// copyFiles brings the owner's untracked files that match the patterns.
func (w *Workspace) copyFiles(ctx context.Context, installed *deps.Installed, patterns []string) error {
	kept, err := w.project.keptFiles(ctx, installed, patterns)
	if err != nil || len(kept.Names) == 0 {
		return err
	}
	w.project.learnKept(kept.Dir, kept.Names)
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range kept.Names {
		if _, err := root.Lstat(name); err == nil {
			continue // the snapshot brought it
		}
		if err := w.copyInto(root, installed, kept.Dir, name); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workspace) copyInto(root *os.Root, installed *deps.Installed, from, name string) error {
	source := filepath.Join(from, name)
	info, err := os.Lstat(source)
	if err == nil {
		err = root.MkdirAll(filepath.Dir(name), 0o755)
	}
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return root.Symlink(installed.LinkTarget(name, target, w.Dir), name)
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return root.WriteFile(name, data, info.Mode().Perm())
}

// Leaks says, a line each, which of the files that the work wrote hold the content of an ignored file that was copied for it.
func (pr *Project) Leaks(ctx context.Context, from, to git.Snapshot) ([]string, error) {
	private, err := pr.privateFiles(ctx)
	if err != nil || len(private) == 0 {
		return nil, err
	}
	changed, err := pr.repo.Changed(ctx, from, to)
	read := func(at git.Snapshot, name string) []byte {
		data, readErr := pr.repo.ReadFile(ctx, at.Commit, name)
		if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		return normalized(data)
	}
	var leaks []string
	for _, name := range changed {
		now := read(to, name)
		for _, secret := range private {
			if bytes.Contains(now, secret.content) && !bytes.Contains(read(from, name), secret.content) {
				leaks = append(leaks, fmt.Sprintf("%s holds the content of %s, which git ignores", name, secret.name))
			}
		}
	}
	return leaks, err
}

type privateFile struct {
	name    string
	content []byte
}

// privateFiles reads the copied files that git does not hold and that could be somebody's secret.
func (pr *Project) privateFiles(ctx context.Context) ([]privateFile, error) {
	const shortest, largest = 6, 1 << 20 // a shorter text turns up by chance, and a larger file is data
	patterns, err := pr.CopyPatterns()
	if err != nil || len(patterns) == 0 {
		return nil, err
	}
	installed, err := pr.installed(ctx)
	if err != nil {
		return nil, err
	}
	kept, err := pr.keptFiles(ctx, installed, patterns)
	if err != nil || len(kept.Names) == 0 {
		return nil, err
	}
	held, err := pr.repo.Files(ctx, pr.start.Base.Commit)
	var files []privateFile
	for _, name := range kept.Names {
		_, inGit := slices.BinarySearch(held, name)
		source := filepath.Join(kept.Dir, name)
		if _, err := os.Readlink(source); err == nil { // a relative link leads nowhere from the run's copy
			source = filepath.Join(pr.start.Project, name)
		}
		info, statErr := os.Stat(source)
		if inGit || statErr != nil || !info.Mode().IsRegular() || info.Size() > largest || deps.IsInstalled(pr.start.Project, name) {
			continue
		}
		data, _ := os.ReadFile(source) // what cannot be read was not copied either
		if content := normalized(data); len(content) >= shortest {
			files = append(files, privateFile{name, content})
		}
	}
	return files, err
}

// normalized leaves out what git or an editor may change in a copy: the line endings, and blanks at the ends.
func normalized(data []byte) []byte {
	return bytes.TrimSpace(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
}
