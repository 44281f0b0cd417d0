package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Draft is what a commit is to hold.
type Draft struct {
	Files   Snapshot
	Message string
}

// Confined runs a command in the worktree with no more rights than a gate, and fails if it does.
type Confined func(argv []string, stdin string) error

// rehearsal is a private repository for the user's hooks, which is thrown away afterwards.
type rehearsal struct {
	gitDir string
	tip    string // the file that holds HEAD's commit
	hooks  string // the user's folder of them
}

// rehearse calls do while the worktree's git has this HEAD, since hooks read the branch's name, and these files staged.
func (w *Worktree) rehearse(ctx context.Context, on Head, files Snapshot, do func(rehearsal) error) error {
	hooks, err := w.repo.hooks.dir(ctx)
	if err != nil {
		return err
	}
	gitDir := filepath.Join(w.privateDir(), ".git")
	return w.WithPrivateGit(ctx, func() error {
		private := w.files.git.on(gitDir, w.Dir).index(filepath.Join(gitDir, "index"))
		err := private.do(ctx, "read-tree", files.Tree) // not --reset, after which a new empty file would not be staged
		tip := "HEAD"
		if on.Branch != "" {
			tip = branchPrefix + on.Branch
			err = errors.Join(err, writeLine(gitDir, "HEAD", "ref: "+tip))
		}
		if on.Commit != "" {
			err = errors.Join(err, writeLine(gitDir, tip, on.Commit))
		}
		if err != nil {
			return err
		}
		return do(rehearsal{gitDir, filepath.Join(gitDir, tip), hooks})
	})
}

// git begins a command that runs the user's hooks.
func (r rehearsal) git(args ...string) []string {
	settings := []string{"git", "-c", "core.hooksPath=" + r.hooks, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	return append(settings, args...)
}

// RehearseCommit returns the draft as the user's commit hooks leave it. The worktree must hold its files.
func (w *Worktree) RehearseCommit(ctx context.Context, on Head, draft Draft, run Confined) (left Draft, err error) {
	err = w.rehearse(ctx, on, draft.Files, func(r rehearsal) error {
		commit := r.git("commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file=-")
		if err := run(commit, commitText(draft.Message)); err != nil {
			return fmt.Errorf("a hook or the signing refused the commit: %w", err)
		}
		left, err = w.takeCommit(ctx, r, on.Commit)
		return err
	})
	if err == nil && left.Files.Tree != draft.Files.Tree {
		// What a filter stored of the hook's edits, as LFS does, went with the private repository. This stores it again.
		_, err = w.tree(ctx, left.Files.Commit)
	}
	return left, err
}

// takeCommit copies the new commit out of the private repository. A hook may have written that repository's
// settings, so only its objects are read, and each is checked as it is copied. parent may be "".
func (w *Worktree) takeCommit(ctx context.Context, r rehearsal, parent string) (Draft, error) {
	var commit string
	if isRegular(r.tip) {
		data, _ := os.ReadFile(r.tip) // what is no id is refused below
		commit = strings.TrimSpace(string(data))
	}
	if !fullID.MatchString(commit) || commit == parent {
		return Draft{}, errors.New("a hook took the new commit off the branch")
	}
	wanted := commit + "\n"
	if parent != "" {
		wanted += "^" + parent + "\n"
	}
	borrowing := w.repo.git.with("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + cQuote(filepath.Join(r.gitDir, "objects")))
	pack, err := borrowing.input(wanted).run(ctx, "pack-objects", "--revs", "--stdout", "--quiet")
	if err == nil {
		err = w.repo.git.input(pack).do(ctx, "unpack-objects", "-q", "--strict")
	}
	if err != nil {
		return Draft{}, err
	}
	text, err := w.repo.git.run(ctx, "cat-file", "commit", commit)
	if err != nil {
		return Draft{}, err
	}
	_, message, _ := strings.Cut(text, "\n\n")
	files, err := w.repo.Resolve(ctx, commit)
	return Draft{Files: files, Message: message}, err
}

// ErrPushRefused means that the user's hook has failed.
var ErrPushRefused = errors.New("your pre-push hook refused")

// RehearsePush runs the user's pre-push hook as git would. The worktree must hold the files of the push.
func (w *Worktree) RehearsePush(ctx context.Context, p PlannedPush, run Confined) error {
	return w.rehearse(ctx, Head{p.Branch, p.Files.Commit}, p.Files, func(r rehearsal) error {
		// As git does, a shell takes over a hook that does not name its interpreter.
		hook := []string{"sh", "-c", `"$0" "$@"`, filepath.Join(r.hooks, PushHook)}
		if slices.Contains(w.repo.hooks.events, PushHook) { // only such a git can also hand a hook its input
			const input = "pushed"
			hook = r.git("hook", "run", "--to-stdin="+filepath.Join(r.gitDir, input), PushHook, "--")
			if err := writeLine(r.gitDir, input, p.update()); err != nil {
				return err
			}
		}
		// The hook has no login with which LFS could upload, so Push does that.
		argv := slices.Concat([]string{"env", "GIT_LFS_SKIP_PUSH=1"}, hook, p.publicArgs())
		if err := run(argv, p.update()+"\n"); err != nil {
			return fmt.Errorf("%w: %w", ErrPushRefused, err)
		}
		return nil
	})
}

// cQuote keeps a colon in a path from ending it, in a list of object folders.
func cQuote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}
