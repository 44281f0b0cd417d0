package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const branchPrefix = "refs/heads/"

// RunRefPrefix begins the name of every ref that a run keeps for itself.
const RunRefPrefix = "refs/team" + refSeparator

// refSeparator stands for a slash in such a name. No run's id has one.
const refSeparator = "_"

// RunRef returns the full name of one of a run's refs. With a name that is "" or ends in a slash, it is a prefix.
//
// These refs hold the user's uncommitted files, so they lie directly in refs/, as the stash does. git gc keeps what
// such a ref leads to, but git push passes over it under --mirror and under every pattern.
func RunRef(run, name string) string {
	return RunRefPrefix + run + refSeparator + strings.ReplaceAll(name, "/", refSeparator)
}

// RunOfRef returns the run whose ref this is.
func RunOfRef(ref string) string {
	run, _, _ := strings.Cut(strings.TrimPrefix(ref, RunRefPrefix), refSeparator)
	return run
}

// refLockWait is how long git waits for a ref's lock. A living git holds one for milliseconds.
const refLockWait = 2 * time.Second

// SetRef points one of the engine's refs at commit.
func (r *Repo) SetRef(ctx context.Context, ref, commit string) error {
	if !strings.HasPrefix(ref, "refs/") {
		return fmt.Errorf("set %q: not a name under refs/", ref)
	}
	return r.updateRef(ctx, ref, commit)
}

// updateRef takes update-ref's values: the new one and, when it matters, the expected old one.
func (r *Repo) updateRef(ctx context.Context, ref string, values ...string) error {
	git := r.refWriter()
	args := append([]string{"update-ref", "--no-deref", "--end-of-options", ref}, values...)
	lock := filepath.Join(r.CommonDir, ref+".lock")
	held, _ := os.Lstat(lock)
	err := git.do(ctx, args...)
	// A lock that outlasted the whole wait was left by a git that was killed.
	if now, _ := os.Lstat(lock); err != nil && ctx.Err() == nil && os.SameFile(held, now) &&
		!strings.Contains(ref, "..") && os.Remove(lock) == nil {
		err = git.do(ctx, args...)
	}
	if err != nil {
		return fmt.Errorf("set %q: %w", ref, err)
	}
	return nil
}

func (r *Repo) refWriter() command {
	return r.git.with(engineIdentity...).config(fmt.Sprintf("core.filesRefLockTimeout=%d", refLockWait.Milliseconds()))
}

// listRefs prints a line in the format for each ref that begins with prefix.
func (r *Repo) listRefs(ctx context.Context, format, prefix string) (string, error) {
	// A star matches no slash, so the refs in folders need a pattern of their own.
	return r.git.run(ctx, "for-each-ref", "--format="+format, "--end-of-options", prefix+"*", prefix+"*/**")
}

// Refs maps the full name of each ref that begins with prefix to its commit. A star in prefix stands for any word.
func (r *Repo) Refs(ctx context.Context, prefix string) (map[string]string, error) {
	out, err := r.listRefs(ctx, "%(refname) %(objectname)", prefix)
	if err != nil {
		return nil, fmt.Errorf("list %q: %w", prefix, err)
	}
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		name, commit, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs[name] = commit
	}
	return refs, nil
}

// SetBranch points a branch at commit and returns the branch's name. previous
// is the commit that the last call set, or "". A branch that the user has moved
// or has checked out stays as it is, and name-2, name-3, … is used instead.
// Where a branch "a" rules out "a/b", the name becomes "a-b".
func (r *Repo) SetBranch(ctx context.Context, name, commit, previous string) (actual string, err error) {
	if commit, err = r.objectID(ctx, commit); err != nil {
		return "", err
	}
	refs, err := r.Refs(ctx, branchPrefix)
	if err != nil {
		return "", err
	}
	var names []string
	for ref := range refs {
		names = append(names, strings.TrimPrefix(ref, branchPrefix))
	}
	branches := newPathSet(names)
	inOtherCase := func(other string) bool { return clashes(name, other, true) && !clashes(name, other, false) }
	if branches.covers(name) && !branches.members[name] || slices.ContainsFunc(names, inOtherCase) && r.ignoresCase(ctx) {
		name = strings.ReplaceAll(name, "/", "-")
	}
	for n := 1; ; n++ {
		if actual = name; n > 1 {
			actual = fmt.Sprintf("%s-%d", name, n)
		}
		ref := branchPrefix + actual
		current := refs[ref]
		if current == commit {
			return actual, nil
		}
		if branches.above[actual] || current != "" && current != previous {
			continue
		}
		used, err := r.inUse(ctx, ref)
		if err != nil {
			return "", err
		}
		if !used {
			return actual, r.updateRef(ctx, ref, commit, current)
		}
	}
}

// inUse reports whether any worktree has the branch checked out or is rebasing it.
func (r *Repo) inUse(ctx context.Context, ref string) (bool, error) {
	worktrees, err := r.git.run(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return false, err
	}
	if strings.Contains(worktrees, "\x00branch "+ref+"\x00") {
		return true, nil
	}
	linked, _ := children(r.CommonDir, "worktrees") // there need be none
	for _, admin := range append(linked, ".") {
		for _, state := range []string{"rebase-merge", "rebase-apply"} {
			rebased, _ := os.ReadFile(filepath.Join(r.CommonDir, admin, state, "head-name"))
			if strings.TrimSpace(string(rebased)) == ref {
				return true, nil
			}
		}
	}
	return false, nil
}
