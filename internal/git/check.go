package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"agent-team/internal/fail"
)

// Check refuses a repository in which a run cannot work, with a *fail.Error
// that says what to do, and warns of what a run would not see or would be slow to copy.
func (r *Repo) Check(ctx context.Context) (warnings []string, err error) {
	if err := r.checkStorage(ctx); err != nil {
		return nil, err
	}
	files, discard, err := r.scratchCopy()
	if err != nil {
		return nil, err
	}
	defer discard()
	index, err := files.git.readIndex(ctx)
	if err != nil {
		return nil, fail.Usage("read the index: %w", err).Hint("see what git says: git status")
	}
	var conflicted, submodules []string
	for _, name := range slices.Sorted(maps.Keys(index)) {
		if e := index[name]; e.conflicted {
			conflicted = append(conflicted, name)
		} else if e.isSubmodule() {
			submodules = append(submodules, name)
		}
	}
	operation := r.operation()
	switch {
	case len(conflicted) > 0 && operation != "":
		return nil, fail.Usage("git %s has left unresolved conflicts in %s", operation, nameSome(conflicted)).
			Hint("resolve them and run: git %s --continue", operation).Hint("or give it up: git %s --abort", operation)
	case len(conflicted) > 0:
		return nil, fail.Usage("there are unresolved conflicts in %s", nameSome(conflicted)).
			Hint("resolve them, then mark each with: git add FILE")
	case operation != "":
		warnings = append(warnings, fmt.Sprintf("git %s is in progress: the run starts from the files as they are now", operation))
	}
	for _, name := range submodules {
		if warning := r.submoduleWarning(ctx, name); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	untracked, err := r.untrackedWarnings(ctx, files)
	return append(warnings, untracked...), err
}

// checkStorage refuses a repository that could not keep a run's snapshots.
func (r *Repo) checkStorage(ctx context.Context) error {
	for _, dir := range []string{r.CommonDir, filepath.Join(r.CommonDir, "objects")} {
		if err := unix.Access(dir, unix.W_OK); err != nil {
			return fail.Usage("cannot write to %q, where a run keeps its work: %w", dir, err).
				Hint("start in a clone that you own")
		}
	}
	return r.MoveOldRefs(ctx)
}

// operation names the git command that the user has begun and not finished, or is "".
func (r *Repo) operation() string {
	for _, state := range []struct{ file, command string }{
		{"rebase-apply/applying", "am"},
		{"rebase-apply", "rebase"},
		{"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(r.gitDir, state.file)) {
			return state.command
		}
	}
	return ""
}

func (r *Repo) submoduleWarning(ctx context.Context, name string) string {
	if !exists(filepath.Join(r.Root, name, ".git")) {
		return fmt.Sprintf("submodule %q is not initialised: members see an empty folder", name)
	}
	git, err := r.inSubmodule(ctx, name)
	var status string
	if err == nil {
		status, err = git.run(ctx, "status", "--porcelain", "--untracked-files=normal")
	}
	switch {
	case err != nil:
		return fmt.Sprintf("submodule %q cannot be read: %v", name, err)
	case status != "":
		return fmt.Sprintf("submodule %q has uncommitted changes, which members do not see", name)
	}
	return ""
}

const (
	megabyte  = 1 << 20
	veryLarge = 100 * megabyte
)

func (r *Repo) untrackedWarnings(ctx context.Context, files checkout) (warnings []string, err error) {
	found, err := files.scan(ctx)
	if err == nil {
		found, err = files.withoutLitter(ctx, found, nil)
	}
	if err != nil {
		return nil, err
	}
	for _, dir := range found.repositories {
		warnings = append(warnings, fmt.Sprintf("%q is a repository of its own, which members do not see", dir))
	}
	for _, name := range found.added {
		if info, err := os.Lstat(filepath.Join(r.Root, name)); err == nil && info.Size() > veryLarge {
			const large = "%q is untracked and has %d MB, which a run copies into git and into each worktree; " +
				"to leave it out, ignore it"
			warnings = append(warnings, fmt.Sprintf(large, name, info.Size()/megabyte))
		}
	}
	if r.Prefix == "" {
		return warnings, nil
	}
	seen, err := files.notIgnored(ctx, []string{r.Prefix})
	if err == nil && len(seen) == 0 {
		warnings = append(warnings, fmt.Sprintf("%q is ignored by the repository at %q: members do not see its files", r.Prefix, r.Root))
	}
	return warnings, err
}
