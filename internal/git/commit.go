package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-team/internal/fail"
)

// ErrHeadMoved means that the user has committed or switched branch since a commit was planned.
var ErrHeadMoved = errors.New("your branch moved while the commit was being checked")

// CommitChange commits the draft where the plan says, and returns the commit. Whatever else the user has staged or
// edited stays so. When it fails without a commit, HEAD and the index are untouched.
func (r *Repo) CommitChange(ctx context.Context, plan PlannedCommit, draft Draft, mark Mark) (string, error) {
	unlock, err := r.lockFiles(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	commit, err := r.commitAsUser(ctx, draft, plan.On.Commit)
	if err == nil {
		err = r.CheckPlan(ctx, plan, draft) // after the signer, which may have waited for the user
	}
	if err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	subject, _, _ := strings.Cut(commitText(draft.Message), "\n")
	err = r.user.config("core.logAllRefUpdates=true").
		do(ctx, "update-ref", "-m", string(mark)+": "+subject, "HEAD", commit, plan.On.Commit)
	if err != nil {
		return "", err
	}
	return commit, r.FinishCommit(ctx, commit)
}

// CheckPlan refuses unless the draft could be committed now where the plan says.
func (r *Repo) CheckPlan(ctx context.Context, plan PlannedCommit, draft Draft) error {
	if head, err := r.Head(ctx); err != nil || head != plan.On {
		return cmp.Or(err, ErrHeadMoved)
	}
	changes, err := r.compare(ctx, plan.Parent.Commit, draft.Files.Commit)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		return errors.New("a hook has left nothing to commit")
	}
	if dirty, err := r.dirty(ctx, plan.On.Commit, changes); err != nil || len(dirty) > 0 {
		return cmp.Or(err, errDirty(dirty))
	}
	return r.checkCanCommit(ctx)
}

func (r *Repo) checkCanCommit(ctx context.Context) error {
	if operation := r.operation(); operation != "" {
		return fmt.Errorf("git %s is in progress, and a commit would become part of it", operation)
	}
	if !r.awaitIndex(ctx) {
		return fmt.Errorf("another git command holds %q", filepath.Join(r.gitDir, "index.lock"))
	}
	return r.CheckIdentity(ctx)
}

// commitAsUser makes a commit with the user's identity and signing, and moves no ref. parent may be "".
func (r *Repo) commitAsUser(ctx context.Context, draft Draft, parent string) (string, error) {
	args := []string{"commit-tree", draft.Files.Tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	if signs, _ := r.user.line(ctx, "config", "--type=bool", "commit.gpgSign"); signs == "true" { // it fails when unset
		args = append(args, "-S")
	}
	commit, err := r.user.input(commitText(draft.Message)).line(ctx, args...)
	if err != nil {
		return "", fmt.Errorf("a hook or the signing refused the commit: %w", err)
	}
	return commit, nil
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

// FinishCommit brings the user's index up to a commit of CommitChange's, which a crash may have kept it from.
func (r *Repo) FinishCommit(ctx context.Context, commit string) error {
	if err := r.advanceIndex(ctx, commit); err != nil {
		return fail.New(fail.NeedsPerson, "committed %.12s, but the index still lacks the change: %w", commit, err).
			Hint("bring it up to date for the committed files: git reset -q -- FILE...")
	}
	return nil
}

// advanceIndex makes commit's changes in the user's index, at the paths where it is still one commit behind HEAD.
func (r *Repo) advanceIndex(ctx context.Context, commit string) error {
	changes, err := r.git.differences(ctx,
		"diff-tree", "-r", "--root", "--no-commit-id", "--ignore-submodules=none", commit, "--")
	if err != nil {
		return err
	}
	committed, err := r.readTree(ctx, "HEAD")
	if err != nil {
		return err
	}
	return r.moveIndex(ctx, slices.DeleteFunc(changes, func(c difference) bool { return committed[c.Path] != c.to }))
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
	err = r.user.apply(ctx, changes) // their settings keep the index in their format
	for option, paths := range marks {
		err = errors.Join(err, r.user.feed(ctx, paths, "update-index", option, "-z", "--stdin"))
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
