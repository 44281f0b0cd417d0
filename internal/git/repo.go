// Package git takes snapshots of a user's files, keeps worktrees for members,
// merges results and delivers them.
//
// Only Deliver and FinishDelivery write the user's files, and only CommitChange
// writes their index or moves their branch. Their hooks run only in RehearseCommit and RehearsePush.
// Nothing here writes their stash or configuration. Paths are relative to the top of the
// repository, use slashes, and are never patterns.
package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// ErrNotRepository means that a folder is not inside a git repository.
var ErrNotRepository = errors.New("not a git repository")

// Repo is the user's checkout. Goroutines and processes may use one repository at the same time.
type Repo struct {
	Root      string // the top of the user's files
	CommonDir string // the git data that all worktrees share
	Prefix    string // the opened folder, relative to Root; "" at the top

	gitDir string  // this checkout's own HEAD and index; CommonDir unless it is a linked worktree
	git    command // with the engine's settings
	user   command // as the user would run it, but without their hooks
	hooks  hooks

	compared comparisons
}

// Open finds the repository that holds dir. Git will run with env, less what CleanEnv drops.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	user := command{dir: dir, env: CleanEnv(env)}
	if _, err := Version(ctx, env); err != nil {
		return nil, err
	}
	out, err := user.neutral().run(ctx, "rev-parse", "--is-bare-repository",
		"--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-dir", "--show-prefix")
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	exit, refused := errors.AsType[*proc.ExitError](err)
	_, gone := errors.AsType[*goneError](err)
	switch {
	case gone:
		return nil, fail.Usage("%w", err).
			Hint("if it has moved, move it back, or link it: ln -s NEW_PLACE %s", sanitize.ShellWord(dir))
	case lines[0] == "true":
		return nil, fail.Usage("%q is a bare repository, which has no files to work on", dir).
			Hint("clone it, or add a worktree, and start there")
	case refused && strings.Contains(exit.Stderr, "not a git repository (or any"): // every cause exits 128
		return nil, fmt.Errorf("open %q: %w", dir, ErrNotRepository)
	case refused:
		return nil, fail.Usage("open %q: %w", dir, err)
	case err != nil:
		return nil, fmt.Errorf("open %q: %w", dir, err)
	case len(lines) != 5:
		return nil, fail.Usage("open %q: the repository's path holds a line break", dir)
	}
	r := &Repo{Root: lines[1], CommonDir: lines[2], gitDir: lines[3], Prefix: strings.TrimSuffix(lines[4], "/")}
	user = user.in(r.Root)
	settings, err := user.settingsThatRun(ctx)
	if err != nil {
		return nil, fmt.Errorf("open %q: %w", dir, err)
	}
	user, r.hooks = disableNamedHooks(user, settings)
	r.git, r.user = user.neutral().filtersFrom(r.Root, settings).on(r.gitDir, r.Root), user.withoutHooks()
	_ = r.MoveOldRefs(ctx) // a reader may be unable to write; whoever works on a run asks again
	return r, nil
}

// Version returns what git calls itself, such as "git version 2.47.3". It refuses a git that cannot merge without a work tree.
func Version(ctx context.Context, env []string) (string, error) {
	const hint = "install git 2.38 or later"
	version, err := command{dir: "/", env: CleanEnv(env)}.neutral().line(ctx, "version")
	if errors.Is(err, proc.ErrNotFound) {
		return "", fail.Usage("git is not installed").Hint(hint)
	}
	if err != nil {
		return "", err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil {
		return "", fail.Usage("cannot read git's version from %q", version).Hint(hint)
	}
	if major < 2 || major == 2 && minor < 38 {
		return "", fail.Usage("%s is too old", version).Hint(hint)
	}
	return version, nil
}

// redirecting are the variables that point git at another repository, or change
// how it reads paths and writes diffs. A hook or an alias that starts us has some set.
var redirecting = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE",
	"GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NAMESPACE", "GIT_CONFIG",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_NO_REPLACE_OBJECTS",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
	"GIT_ATTR_SOURCE", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_REFLOG_ACTION",
}

// CleanEnv returns env without the variables that would make git act on a
// repository other than the one it is started in. The result is never nil,
// which os/exec would take as leave to inherit everything.
func CleanEnv(env []string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirecting, name)
	})
}

// Head is what the user has checked out.
type Head struct {
	Branch string // "" when detached
	Commit string // "" before the first commit
}

// Head returns the user's branch and commit.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	ref, err := r.git.line(ctx, "symbolic-ref", "-q", "HEAD")
	if err != nil && !answeredNo(err) {
		return Head{}, fmt.Errorf("read HEAD: %w", err)
	}
	commit, err := r.git.line(ctx, "rev-parse", "-q", "--verify", "HEAD")
	if err != nil && !answeredNo(err) {
		return Head{}, fmt.Errorf("read HEAD: %w", err)
	}
	return Head{Branch: strings.TrimPrefix(ref, branchPrefix), Commit: commit}, nil
}
