package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/sanitize"
)

// Snapshot is a set of files, kept as a commit. Git may collect it until a ref leads to it.
type Snapshot struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
}

// Snapshot records the user's files as they are now: untracked ones too, but
// not ignored ones, litter or nested repositories. parent may be "". When nothing
// differs from parent, it returns parent.
//
// others are the commits, besides parent, that the snapshot will be merged with. A file that one
// of them holds is never taken for litter, so what an earlier release delivered can be undone.
func (r *Repo) Snapshot(ctx context.Context, parent string, others ...string) (Snapshot, error) {
	var base Snapshot
	tree, err := r.userTree(ctx, parent, others)
	if err == nil && parent != "" {
		base, err = r.Resolve(ctx, parent)
	}
	if err != nil {
		return Snapshot{}, fmt.Errorf("snapshot %q: %w", r.Root, err)
	}
	if tree == base.Tree {
		return base, nil
	}
	return r.CommitTree(ctx, tree, "Snapshot of uncommitted files", base.Commit)
}

func (r *Repo) userTree(ctx context.Context, parent string, others []string) (string, error) {
	files, discard, err := r.scratchCopy()
	if err != nil {
		return "", err
	}
	defer discard()
	index, err := files.git.readIndex(ctx)
	if err != nil {
		return "", err
	}
	// Git does not look at a marked file, so the marks go. A file that a sparse
	// checkout leaves out keeps its mark, or it would count as deleted.
	var marked []string
	for name, e := range index {
		if e.skipWorktree && exists(filepath.Join(r.Root, name)) || e.assumeUnchanged && !e.skipWorktree {
			marked = append(marked, e.record(name))
		}
	}
	if err := files.git.setEntries(ctx, marked); err != nil {
		return "", err
	}
	found, err := files.scan(ctx)
	if err == nil {
		found, err = files.withoutLitter(ctx, found, r.filesOf(ctx, append([]string{parent}, others...)))
	}
	if err != nil {
		return "", err
	}
	modeOnDisk, err := r.modesToRead(ctx, found.added, parent, others)
	if err != nil {
		return "", err
	}
	added := newPathSet(found.added)
	modeOnDisk = slices.DeleteFunc(modeOnDisk, func(name string) bool {
		included := added.members[name] || index[name].exists()
		info := r.lstat(name)
		return !included || info == nil || !info.Mode().IsRegular()
	})
	if err := files.git.withModes().addFiles(ctx, modeOnDisk); err != nil {
		return "", err
	}
	return files.writeTree(ctx, found.removed, slices.Concat(found.submodules, found.changed, found.added))
}

// WithUncommitted returns head with those of paths that snapshot has otherwise, and lists them.
// The snapshot is not in the history of what it returns. head is "" before the first commit.
func (r *Repo) WithUncommitted(ctx context.Context, head, snapshot string, paths []string) (Snapshot, []string, error) {
	if head == "" {
		empty, err := r.Empty(ctx)
		if err != nil {
			return Snapshot{}, nil, err
		}
		head = empty.Commit
	}
	found, err := r.compareAt(ctx, head, snapshot, paths)
	if err != nil {
		return Snapshot{}, nil, err
	}
	var taken []string
	for _, d := range found {
		taken = append(taken, d.Path)
	}
	files, err := r.commitWith(ctx, head, found, "Uncommitted files that the next commit changes")
	return files, taken, err
}

// Resolve returns the snapshot that rev names.
func (r *Repo) Resolve(ctx context.Context, rev string) (Snapshot, error) {
	out, err := r.git.line(ctx, "rev-list", "-1", "--no-commit-header", "--format=%H %T", "--end-of-options", rev+"^{commit}", "--")
	if err != nil {
		return Snapshot{}, fmt.Errorf("resolve %q: %w", rev, err)
	}
	commit, tree, ok := strings.Cut(out, " ")
	if !ok || strings.Contains(rev, "..") {
		return Snapshot{}, fmt.Errorf("resolve %q: not a single commit", rev)
	}
	return Snapshot{Commit: commit, Tree: tree}, nil
}

var fullID = lazy.Regexp(`^[0-9a-f]{40,}$`)

// objectID returns the full id of what rev names, and starts no process when rev is one.
func (r *Repo) objectID(ctx context.Context, rev string) (string, error) {
	if fullID.MatchString(rev) {
		return rev, nil
	}
	id, err := r.git.line(ctx, "rev-parse", "--verify", "--end-of-options", rev)
	if err != nil {
		return "", fmt.Errorf("resolve %q: %w", rev, err)
	}
	return id, nil
}

// engineIdentity writes snapshots and reflog entries, so that neither needs the user to have an identity.
var engineIdentity = []string{
	"GIT_AUTHOR_NAME=agent-team", "GIT_AUTHOR_EMAIL=agent-team@localhost",
	"GIT_COMMITTER_NAME=agent-team", "GIT_COMMITTER_EMAIL=agent-team@localhost",
}

// CommitTree makes an unsigned commit in the engine's name and moves no ref. Empty parents are skipped.
func (r *Repo) CommitTree(ctx context.Context, tree, message string, parents ...string) (Snapshot, error) {
	tree, err := r.objectID(ctx, tree)
	if err != nil {
		return Snapshot{}, err
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	commit, err := r.git.with(engineIdentity...).config("i18n.commitEncoding=UTF-8").input(commitText(message)).line(ctx, args...)
	if err != nil {
		return Snapshot{}, fmt.Errorf("commit tree %s: %w", tree, err)
	}
	return Snapshot{Commit: commit, Tree: tree}, nil
}

// commitText makes a message, which a model may have written, one that git accepts and that git log can safely show.
func commitText(message string) string {
	return strings.TrimSpace(sanitize.Text(message)) + "\n"
}

// Ignored returns the user's untracked files, ignored or not, that match gitignore-style patterns.
func (r *Repo) Ignored(ctx context.Context, patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	files, discard, err := r.scratchCopy()
	if err != nil {
		return nil, err
	}
	defer discard()
	list := files.index + ".patterns"
	if err := os.WriteFile(list, []byte(strings.Join(patterns, "\n")+"\n"), 0o600); err != nil {
		return nil, err
	}
	matches, err := files.untracked(ctx, "--ignored", "--exclude-from="+list)
	if err != nil {
		return nil, fmt.Errorf("match untracked files: %w", err)
	}
	var names []string
	for _, name := range matches {
		inside := []string{name}
		if strings.HasSuffix(name, "/") { // a nested repository
			if inside, err = filesIn(r.Root, name); err != nil {
				return nil, err
			}
		}
		names = append(names, inside...)
	}
	return names, nil
}
