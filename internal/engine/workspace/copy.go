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

// CopyPatterns returns the patterns of the ignored files that worktrees get a copy of. They come from the user's
// answers when asked, from project.copy, and from .worktreeinclude.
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

// keptFiles returns the run's own copy of the user's untracked files that match the patterns. Worktrees are filled
// from that copy.
func (pr *Project) keptFiles(ctx context.Context, installed *deps.Installed, patterns []string) (deps.Files, error) {
	return installed.KeepFiles(ctx, "copy\n"+strings.Join(patterns, "\n"), func() ([]string, error) {
		names, err := pr.repo.Ignored(ctx, patterns)
		// Files inside a folder of installed packages are copied with that folder.
		return slices.DeleteFunc(names, installed.Holds), err
	})
}

// copyFiles copies the user's untracked files that match the patterns into the worktree.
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
			// The worktree has this file already, and it is not overwritten.
			continue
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

// Leaks returns a sentence for each changed file that now contains the whole content of one of the user's ignored
// files, such as .env, that was copied into the worktree.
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
	// A shorter text could appear in the work by chance, and a larger file is assumed to hold data and not a
	// secret.
	const shortest, largest = 6, 1 << 20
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
		// A relative link does not resolve from the run's copy, so it is followed from the user's own directory.
		if _, err := os.Readlink(source); err == nil {
			source = filepath.Join(pr.start.Project, name)
		}
		info, statErr := os.Stat(source)
		if inGit || statErr != nil || !info.Mode().IsRegular() || info.Size() > largest || deps.IsInstalled(pr.start.Project, name) {
			continue
		}
		// The error is ignored, because a file that cannot be read was not copied into any worktree either.
		data, _ := os.ReadFile(source)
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
