package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"agent-team/internal/fail"
)

var errMoved = errors.New("a hook or another git command took the new commit off the branch")

// CommitChange commits a delivered change, and nothing else, on the user's
// branch, with their identity, signing and hooks. Whatever else they have staged
// or edited stays so. It fails, with HEAD and the index untouched, when the
// change touches a file that had uncommitted edits or git refuses the commit.
// Called again, it returns the commit that it already made. With no change it returns "".
func (r *Repo) CommitChange(ctx context.Context, from, to, message string) (commit string, err error) {
	changes, err := r.compare(ctx, from, to)
	if err != nil || len(changes) == 0 {
		return "", err
	}
	unlock, err := r.lockFiles(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	head, err := r.Head(ctx)
	if err != nil {
		return "", err
	}
	mark := commitMark(from, to)
	dirty, err := r.dirty(ctx, head.Commit, changes)
	if err != nil {
		return "", err
	}
	failure := errDirty(dirty)
	if len(dirty) == 0 {
		failure = r.commit(ctx, head.Commit, changes, message, mark)
		// Git can fail or be interrupted after it has committed, in a post-commit
		// hook for one. HEAD tells, and then the index has to follow.
		ctx = context.WithoutCancel(ctx)
		if now, err := r.Head(ctx); err != nil || now == head {
			return "", cmp.Or(failure, err, errMoved)
		}
	}
	if commit, err = r.markedCommit(ctx, mark); err != nil {
		return "", err
	}
	if commit == "" {
		return "", cmp.Or(failure, errMoved)
	}
	if err := r.advanceIndex(ctx, commit); err != nil {
		return commit, fail.New(fail.NeedsPerson, "committed %.12s, but the index still lacks the change: %w", commit, err).
			Hint("bring it up to date for the committed files: git reset -q -- FILE...")
	}
	return commit, nil
}

// commitMark is the reflog entry by which the commit of a change is known again.
// It is written together with the commit, and no hook rewrites it.
func commitMark(from, to string) string { return fmt.Sprintf("commit (team %.12s..%.12s)", from, to) }

func errDirty(paths []string) error {
	return fmt.Errorf("the change touches files that had uncommitted edits: %s", nameSome(paths))
}

// dirty returns the changed paths at which HEAD or the index is not what the change starts from.
func (r *Repo) dirty(ctx context.Context, head string, changes []difference) (paths []string, err error) {
	var committed map[string]entry
	if head != "" {
		if committed, err = r.readTree(ctx, head); err != nil {
			return nil, err
		}
	}
	index, err := r.git.readIndex(ctx)
	if err != nil {
		return nil, err
	}
	var added, deleted []string
	for _, c := range changes {
		if committed[c.Path] != c.from || index[c.Path].entry != c.from || index[c.Path].conflicted {
			paths = append(paths, c.Path)
		}
		if !c.from.exists() {
			added = append(added, c.Path)
		} else if !c.to.exists() {
			deleted = append(deleted, c.Path)
		}
	}
	// A new file also displaces a file where it needs a folder, and a folder of its own name.
	fresh, gone := newPathSet(added), newPathSet(deleted)
	displaced := func(name string) bool {
		return (fresh.above[name] || fresh.covers(name)) && !fresh.members[name] && !gone.members[name]
	}
	for name := range committed {
		if displaced(name) {
			paths = append(paths, name)
		}
	}
	for name := range index {
		if displaced(name) {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// commit runs `git commit` on a private index that holds head and the changes.
func (r *Repo) commit(ctx context.Context, head string, changes []difference, message, mark string) error {
	if operation := r.operation(); operation != "" {
		return fmt.Errorf("git %s is in progress, and a commit would become part of it", operation)
	}
	if !r.awaitIndex(ctx) {
		return fmt.Errorf("another git command holds %q", filepath.Join(r.gitDir, "index.lock"))
	}
	if err := r.CheckIdentity(ctx); err != nil {
		return err
	}
	scratch, discard, err := r.scratchCopy()
	if err != nil {
		return err
	}
	defer discard()
	start := []string{"read-tree", "--reset", "-i", head}
	if head == "" {
		start = []string{"read-tree", "--empty"}
	}
	if err := scratch.git.do(ctx, start...); err != nil {
		return err
	}
	if err := scratch.git.apply(ctx, changes); err != nil {
		return err
	}
	err = r.user.index(scratch.index).with("GIT_REFLOG_ACTION="+mark).
		config("core.logAllRefUpdates=true", "core.splitIndex=false", "gc.auto=0", "maintenance.auto=false").
		input(commitText(message)).do(ctx, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	if err != nil {
		return fmt.Errorf("a hook or the signing refused the commit: %w", err)
	}
	return nil
}

// CheckIdentity refuses when git does not know whom to name in a commit of the user's.
func (r *Repo) CheckIdentity(ctx context.Context) error {
	for _, identity := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if r.user.do(ctx, "var", identity) != nil {
			return errors.Join(context.Cause(ctx), fail.New(fail.NeedsPerson, "git has no identity to commit with").
				Hint("git config --global user.name NAME && git config --global user.email ADDRESS"))
		}
	}
	return nil
}

// markedCommit returns the latest commit that was made under mark, or "" when HEAD does not contain one.
func (r *Repo) markedCommit(ctx context.Context, mark string) (string, error) {
	head, err := r.Head(ctx)
	if err != nil || head.Commit == "" {
		return "", err
	}
	commit, err := r.git.line(ctx, "rev-list", "-1", "--walk-reflogs", "--fixed-strings", "--grep-reflog="+mark, "HEAD", "--")
	if err != nil || commit == "" {
		return "", err
	}
	if err = r.git.do(ctx, "merge-base", "--is-ancestor", commit, head.Commit); answeredNo(err) {
		return "", nil
	}
	return commit, err
}

// advanceIndex makes commit's changes in the user's index, at the paths where it is still one commit behind HEAD.
func (r *Repo) advanceIndex(ctx context.Context, commit string) error {
	changes, err := r.changesIn(ctx, commit)
	if err != nil {
		return err
	}
	committed, err := r.readTree(ctx, "HEAD")
	if err != nil {
		return err
	}
	return r.moveIndex(ctx, slices.DeleteFunc(changes, func(c difference) bool { return committed[c.Path] != c.to }))
}

func (r *Repo) changesIn(ctx context.Context, commit string) ([]difference, error) {
	return r.git.differences(ctx, "diff-tree", "-r", "--root", "--no-commit-id", "--ignore-submodules=none", commit, "--")
}

// moveIndex makes the changes in the user's index, at the paths where it has what they start from.
func (r *Repo) moveIndex(ctx context.Context, changes []difference) error {
	r.awaitIndex(ctx) // if the lock stays, git says so below
	index, err := r.git.readIndex(ctx)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c difference) bool { return index[c.Path].entry != c.from })
	marks := map[string][]string{}
	for _, c := range changes {
		if c.to.exists() && index[c.Path].assumeUnchanged {
			marks["--assume-unchanged"] = append(marks["--assume-unchanged"], c.Path)
		}
		if c.to.exists() && index[c.Path].skipWorktree {
			marks["--skip-worktree"] = append(marks["--skip-worktree"], c.Path)
		}
	}
	git := r.user.config("core.hooksPath=/dev/null") // their settings keep the index in their format
	err = git.apply(ctx, changes)
	for option, paths := range marks {
		err = errors.Join(err, git.feed(ctx, paths, "update-index", option, "-z", "--stdin"))
	}
	return err
}

// awaitIndex gives a passing git command, such as an editor's `git status`, a moment to release the user's index.
func (r *Repo) awaitIndex(ctx context.Context) (free bool) {
	deadline := time.Now().Add(time.Second)
	for exists(filepath.Join(r.gitDir, "index.lock")) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
		time.Sleep(20 * time.Millisecond)
	}
	return true
}
