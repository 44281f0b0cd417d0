package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// WithPrivateGit calls do while git commands in the worktree see a repository of their own. It has the
// worktree's HEAD and index, the user's refs and settings, their objects on loan, and no hooks.
// Whatever do writes to it is thrown away, except the submodules that it fetches.
//
// Meanwhile .git is a symbolic link into AdminDir, so that a script can write to .git/hooks.
// It is the usual file again afterwards, or after the next Reset if this process is killed.
func (w *Worktree) WithPrivateGit(ctx context.Context, do func() error) error {
	err := w.openPrivateGit(ctx)
	if err != nil {
		err = fmt.Errorf("make a private repository for %q: %w", w.Dir, err)
	} else {
		err = do()
	}
	if closeErr := errors.Join(w.linkToAdmin(), removeAll(w.privateDir())); closeErr != nil {
		return errors.Join(err, fmt.Errorf("remove the private repository of %q: %w", w.Dir, closeErr))
	}
	return err
}

// privateDir holds the private repository. It lies inside the user's git folder,
// so that their includeIf "gitdir:" conditions hold for it as they do for the worktree.
func (w *Worktree) privateDir() string { return filepath.Join(w.AdminDir(), "private") }

func (w *Worktree) openPrivateGit(ctx context.Context) error {
	gitDir := filepath.Join(w.privateDir(), ".git")
	if err := removeAll(w.privateDir()); err != nil {
		return err
	}
	// What is written to modules outlasts the private repository.
	modules := filepath.Join(w.AdminDir(), "modules")
	err := errors.Join(
		os.MkdirAll(modules, 0o777),
		os.Mkdir(w.privateDir(), 0o700), // the settings may hold credentials
		borrowObjects(gitDir, w.repo.CommonDir),
		os.Mkdir(filepath.Join(gitDir, "hooks"), 0o777),
		os.Mkdir(filepath.Join(gitDir, "info"), 0o777),
		os.Symlink(modules, filepath.Join(gitDir, "modules")))
	if err != nil {
		return err
	}
	err = errors.Join(w.copySettings(ctx, gitDir), w.copyRefs(ctx, gitDir), w.copyState(gitDir), w.mirrorFiles())
	if err != nil {
		return err
	}
	link := filepath.Join(w.Dir, ".git")
	if err := removeAll(link); err != nil {
		return err
	}
	return os.Symlink(gitDir, link)
}

// borrowObjects begins a repository in gitDir that reads the objects of the one in source.
func borrowObjects(gitDir, source string) error {
	return errors.Join(
		os.MkdirAll(filepath.Join(gitDir, "refs"), 0o777),
		writeLine(gitDir, "objects/info/alternates", filepath.Join(source, "objects")))
}

// copyRefs writes the refs as one file, however many there are and however the user's repository stores them.
func (w *Worktree) copyRefs(ctx context.Context, gitDir string) error {
	out, err := w.files.git.run(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)",
		"refs/heads/", "refs/notes/", "refs/remotes/", "refs/replace/", "refs/tags/")
	if err != nil {
		return err
	}
	var packed strings.Builder
	for line := range strings.Lines(out) {
		id, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		name, target, _ := strings.Cut(rest, " ")
		if target == "" {
			packed.WriteString(id + " " + name + "\n")
		} else if err := writeLine(gitDir, name, "ref: "+target); err != nil {
			return err
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(gitDir, "packed-refs"), []byte(packed.String()), 0o666),
		writeLine(gitDir, "HEAD", w.memberHead(ctx)))
}

// memberHead returns the text of a HEAD file for the worktree's commit.
// Where a member has destroyed HEAD it names a branch with no commit, which still leaves git working.
func (w *Worktree) memberHead(ctx context.Context) string {
	file := filepath.Join(w.AdminDir(), "HEAD")
	if isRegular(file) {
		data, _ := os.ReadFile(file) // git is asked about anything but an id
		if id := strings.TrimSpace(string(data)); fullID.MatchString(id) {
			return id
		}
	}
	id, err := w.repo.objectID(ctx, path.Join("worktrees", filepath.Base(w.AdminDir()), "HEAD"))
	if err != nil {
		return "ref: refs/heads/team-unborn"
	}
	return id
}

// copyState copies the index, the ends of a shallow history and the user's local rules, where there are any.
func (w *Worktree) copyState(gitDir string) error {
	names, err := children(w.AdminDir(), ".")
	errs := []error{err}
	for _, name := range names {
		source := filepath.Join(w.AdminDir(), name)
		if (name == "index" || strings.HasPrefix(name, "sharedindex.")) && isRegular(source) {
			errs = append(errs, copyIndex(source, filepath.Join(gitDir, name)))
		}
	}
	for _, name := range []string{"shallow", "info/attributes", "info/exclude", "info/grafts"} {
		_, err := copyFile(filepath.Join(w.repo.CommonDir, name), filepath.Join(gitDir, name))
		if !errors.Is(err, os.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// mirrorFiles links the worktree's top-level files beside the private repository.
// A hook that is a link to ../../FILE then leads to that file, and a chmod of it succeeds.
func (w *Worktree) mirrorFiles() error {
	names, err := children(w.Dir, ".")
	errs := []error{err}
	for _, name := range names {
		if name != ".git" {
			errs = append(errs, os.Symlink(filepath.Join(w.Dir, name), filepath.Join(w.privateDir(), name)))
		}
	}
	return errors.Join(errs...)
}
