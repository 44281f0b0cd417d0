package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Draft is what a commit is to hold.
type Draft struct {
	Files   string // a commit or a tree
	Message string
}

// Confined runs a command in the worktree with no more rights than a gate, and fails if it does.
type Confined func(argv []string, stdin string) error

// RunHooks returns the draft as the user's commit hooks leave it, on the branch's tip. A hook runs the worktree's own
// code, so it is confined, in a private repository whose commit is thrown away. The worktree must hold the files.
func (w *Worktree) RunHooks(ctx context.Context, branch string, draft Draft, run Confined) (Draft, error) {
	hooks, err := w.repo.hooksDir(ctx)
	if err != nil {
		return draft, err
	}
	gitDir := filepath.Join(w.privateDir(), ".git")
	err = w.WithPrivateGit(ctx, func() error {
		private := w.files.git.on(gitDir, w.Dir).index(filepath.Join(gitDir, "index"))
		err := errors.Join(
			writeLine(gitDir, "HEAD", "ref: "+branchPrefix+branch), // since hooks read the branch's name
			private.do(ctx, "read-tree", draft.Files))              // not --reset, after which a new empty file would not be staged
		if err != nil {
			return err
		}
		commit := []string{
			"git", "-c", "core.hooksPath=" + hooks, "-c", "gc.auto=0", "-c", "maintenance.auto=false",
			"commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file=-",
		}
		if err := run(commit, commitText(draft.Message)); err != nil {
			return fmt.Errorf("a hook or the signing refused the commit: %w", err)
		}
		draft, err = w.takeCommit(ctx, gitDir, branch)
		return err
	})
	return draft, err
}

// takeCommit copies the branch's new commit out of the private repository. A hook may have written that repository's
// settings, so only its objects are read, and each is checked as it is copied.
func (w *Worktree) takeCommit(ctx context.Context, gitDir, branch string) (Draft, error) {
	var commit string
	if file := filepath.Join(gitDir, branchPrefix+branch); isRegular(file) {
		data, _ := os.ReadFile(file) // what is no id is refused below
		commit = strings.TrimSpace(string(data))
	}
	tip, err := w.repo.Branch(ctx, branch)
	if err != nil {
		return Draft{}, err
	}
	if !fullID.MatchString(commit) {
		return Draft{}, errMoved
	}
	borrowing := w.repo.git.with("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + cQuote(filepath.Join(gitDir, "objects")))
	pack, err := borrowing.input(commit+"\n^"+tip+"\n").run(ctx, "pack-objects", "--revs", "--stdout", "--quiet")
	if err == nil {
		err = w.repo.git.input(pack).do(ctx, "unpack-objects", "-q", "--strict")
	}
	if err != nil {
		return Draft{}, err
	}
	text, err := w.repo.git.run(ctx, "cat-file", "commit", commit)
	_, message, _ := strings.Cut(text, "\n\n")
	return Draft{Files: commit, Message: message}, err
}

// cQuote keeps a colon in a path from ending it, in a list of object folders.
func cQuote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}
