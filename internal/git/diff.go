package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Change is a path that differs between two snapshots.
type Change struct {
	Path   string
	Status byte // 'A' added, 'M' modified, 'D' deleted, 'T' of another type
}

// difference is a Change with both of its sides.
type difference struct {
	Change
	from, to entry
}

// record is the input with which setEntries makes this change.
func (d difference) record() string {
	if !d.to.exists() {
		return entry{modeAbsent, d.from.id}.record(d.Path)
	}
	return d.to.record(d.Path)
}

// oldEntries returns, by path, what the changes start from.
func oldEntries(changes []difference) map[string]entry {
	old := make(map[string]entry, len(changes))
	for _, c := range changes {
		old[c.Path] = c.from
	}
	return old
}

// differences runs one of git's diff commands and reads its raw output.
func (c command) differences(ctx context.Context, diff string, args ...string) ([]difference, error) {
	fields, err := c.list(ctx, append([]string{diff, "--raw", "-z", "--no-abbrev", "--no-renames"}, args...)...)
	if err != nil {
		return nil, err
	}
	var found []difference
	for pair := range slices.Chunk(fields, 2) {
		f := strings.Fields(pair[0][1:]) // two modes, two ids, the status
		found = append(found, difference{Change{pair[1], f[4][0]}, newEntry(f[0], f[2]), newEntry(f[1], f[3])})
	}
	return found, nil
}

// comparisons are the latest results of compare. A run asks about each attempt's files many times.
type comparisons struct {
	mu    sync.Mutex
	known map[[2]string][]difference
	size  int
}

// mostCompared bounds the differences that are kept.
const mostCompared = 20000

func (c *comparisons) get(from, to string) ([]difference, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, ok := c.known[[2]string{from, to}]
	return slices.Clone(found), ok
}

func (c *comparisons) put(from, to string, found []difference) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += 1 + len(found); c.known == nil || c.size > mostCompared {
		c.known, c.size = map[[2]string][]difference{}, 1+len(found)
	}
	c.known[[2]string{from, to}] = slices.Clone(found)
}

// isObjectID tells a name that always means the same from a ref, which may move.
func isObjectID(name string) bool {
	return (len(name) == 40 || len(name) == 64) && strings.Trim(name, "0123456789abcdef") == ""
}

func (r *Repo) compare(ctx context.Context, from, to string) ([]difference, error) {
	if found, ok := r.compared.get(from, to); ok {
		return found, nil
	}
	found, err := r.git.differences(ctx, "diff-tree", "-r", "--ignore-submodules=none", "--end-of-options", from, to, "--")
	if err != nil {
		return nil, fmt.Errorf("compare %s and %s: %w", from, to, err)
	}
	if isObjectID(from) && isObjectID(to) {
		r.compared.put(from, to, found)
	}
	return found, nil
}

// compareAt is compare for some files and folders only.
func (r *Repo) compareAt(ctx context.Context, from, to string, paths []string) ([]difference, error) {
	found, err := r.compare(ctx, from, to)
	chosen := newPathSet(paths)
	return slices.DeleteFunc(found, func(d difference) bool { return !chosen.covers(d.Path) }), err
}

// Changes lists the paths that differ, in git's order. A rename is a deletion and an addition.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	found, err := r.compare(ctx, from, to)
	var changes []Change
	for _, d := range found {
		changes = append(changes, d.Change)
	}
	return changes, err
}

// DiffFormat says whom a diff is for.
type DiffFormat int

const (
	// ForReading shows every change to text, and only names binary files.
	ForReading DiffFormat = iota
	// ForApplying is a patch for `git apply`, binary files included.
	ForApplying
	// Stat is a line of counts for each file.
	Stat
	// WithRenames is ForReading, with a file that moved shown as a rename.
	WithRenames
)

var diffOptions = map[DiffFormat][]string{
	ForReading:  {"--patch"},
	ForApplying: {"--patch", "--binary", "--full-index"},
	Stat:        {"--stat=100,70"},
	WithRenames: {"--patch", "--find-renames"},
}

// Diff shows the change between two snapshots. Content alone decides what is
// binary: no .gitattributes file and none of the user's diff settings has a say.
func (r *Repo) Diff(ctx context.Context, from, to string, format DiffFormat) (string, error) {
	scratch, discard, err := r.scratch()
	if err != nil {
		return "", err
	}
	defer discard()
	// With an empty index and an empty work tree, git finds no attributes.
	git := scratch.git.on(r.gitDir, filepath.Dir(scratch.index)).with("GIT_ATTR_NOSYSTEM=1").config(
		"core.attributesFile=/dev/null", "attr.tree=", "core.bigFileThreshold=512m", "diff.suppressBlankEmpty=false")
	diff, err := git.run(ctx, slices.Concat(
		[]string{"diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none"},
		diffOptions[format], []string{"--end-of-options", from, to, "--"})...)
	if err != nil {
		return "", fmt.Errorf("diff %s and %s: %w", from, to, err)
	}
	return diff, nil
}

// Changed lists the files that differ between two snapshots, deleted ones too.
func (r *Repo) Changed(ctx context.Context, from, to Snapshot) ([]string, error) {
	if from.Tree == to.Tree {
		return nil, nil
	}
	changes, err := r.Changes(ctx, from.Commit, to.Commit)
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}
