package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// checkout is a folder of files, seen through an index that only the engine writes.
type checkout struct {
	git        command
	dir, index string
}

func newCheckout(git command, gitDir, dir, index string) checkout {
	return checkout{git: git.on(gitDir, dir).index(index), dir: dir, index: index}
}

// edits is how a folder differs from its index.
type edits struct {
	changed, removed []string // tracked files
	added            []string // untracked files that are not ignored
	submodules       []string // that are gone or at another commit
	repositories     []string // untracked folders with a .git of their own, which git does not enter
}

// scan finds the edits. It stands in for `git add -A`, which fails on a nested
// repository that has no commit, drops the files of one that has, and starts
// git inside each submodule under whatever configuration was left there.
func (c checkout) scan(ctx context.Context) (edits, error) {
	var tracked []difference
	var untracked []string
	var both errgroup.Group // one asks for timestamps and one reads folders: together they make one scan
	both.Go(func() (err error) {
		tracked, err = c.git.differences(ctx, "diff-files", "--ignore-submodules=dirty")
		return err
	})
	both.Go(func() (err error) {
		untracked, err = c.untracked(ctx, "--exclude-standard")
		return err
	})
	if err := both.Wait(); err != nil {
		return edits{}, err
	}
	var found edits
	for _, d := range tracked {
		file := filepath.Join(c.dir, d.Path)
		info, err := os.Lstat(file)
		switch {
		case d.from.isSubmodule():
			found.submodules = append(found.submodules, d.Path)
		case d.Status != 'D' && err == nil && storable(info.Mode()):
			found.changed = append(found.changed, d.Path)
		default:
			found.removed = append(found.removed, d.Path)
			if isDir(file) && exists(filepath.Join(file, ".git")) {
				found.repositories = append(found.repositories, d.Path)
			}
		}
	}
	for _, name := range untracked {
		if dir, ok := strings.CutSuffix(name, "/"); ok {
			found.repositories = append(found.repositories, dir)
		} else {
			found.added = append(found.added, name)
		}
	}
	return found, nil
}

// vouch dates the index now. Every file but changed is known to be as the index has it, and nobody is at work.
//
// Git compares times by the second, so it rereads each file that is from the index's own second, on every
// command: after a checkout that is most of them. A changed file of that second is known only by being reread.
func (c checkout) vouch(changed []string) {
	index, err := os.Stat(c.index)
	if err != nil {
		return
	}
	for _, name := range changed {
		if file, err := os.Lstat(filepath.Join(c.dir, name)); err != nil || file.ModTime().Unix() <= index.ModTime().Unix() {
			return
		}
	}
	_ = unix.Utimes(c.index, nil) // by the file system's clock, which may not be ours; without it git is only slower
}

func (c checkout) untracked(ctx context.Context, options ...string) ([]string, error) {
	return c.git.list(ctx, append([]string{"ls-files", "-z", "--others"}, options...)...)
}

// writeTree brings the index up to date for the given paths and returns its tree.
func (c checkout) writeTree(ctx context.Context, removed, present []string) (string, error) {
	if err := c.git.feed(ctx, removed, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return "", err
	}
	if err := c.git.addFiles(ctx, present); err != nil {
		return "", err
	}
	return c.git.line(ctx, "write-tree")
}

// notIgnored returns the names that no ignore rule matches.
func (c checkout) notIgnored(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	literal := make([]string, len(names))
	for i, name := range names {
		literal[i] = "./" + name // a leading colon would be pathspec magic
	}
	ignored, err := c.git.records(literal).list(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	matched := newPathSet(ignored)
	return slices.DeleteFunc(names, func(name string) bool { return matched.members["./"+name] }), nil
}

// unlock removes the lock of a git that was killed. Nobody else uses this index.
func (c checkout) unlock() error {
	if err := os.Remove(c.index + ".lock"); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// restore makes the index and every tracked file commit's. Files that already are keep their timestamps.
func (c checkout) restore(ctx context.Context, commit string) error {
	if err := c.unlock(); err != nil {
		return err
	}
	return c.git.do(ctx, "read-tree", "--reset", "-u", "--end-of-options", commit)
}

// reset is restore that also removes what is neither tracked, ignored, litter nor in keep.
func (c checkout) reset(ctx context.Context, commit string, keep []string) error {
	for {
		if c.holds(ctx, commit) { // most gates change no tracked file, and seeing that takes half as long as restoring them
			c.vouch(nil)
		} else if err := c.restore(ctx, commit); err != nil {
			return err
		}
		strays, err := c.strays(ctx, keep)
		if err != nil {
			return err
		}
		litter, err := c.litterIn(ctx, strays)
		if err == nil {
			strays, err = newPathSet(litter).outside(c.dir, strays)
		}
		if err != nil {
			return err
		}
		// A stray may be what made a folder litter, as a build file does.
		again := slices.ContainsFunc(strays, c.mayHideFiles) || len(strays) > 0 && len(litter) > 0
		if err := removeEach(c.dir, strays); err != nil || !again {
			return err
		}
	}
}

// holds reports whether the index and every tracked file are known to be commit's.
func (c checkout) holds(ctx context.Context, commit string) bool {
	return exists(c.index) &&
		c.git.do(ctx, "diff-index", "--quiet", "--cached", "--ignore-submodules=none", "--end-of-options", commit, "--") == nil &&
		c.git.do(ctx, "diff-files", "--quiet", "--ignore-submodules=dirty") == nil
}

// mayHideFiles reports whether git could see more to do once name is gone:
// it holds ignore rules, or is a link that may have passed for a tracked folder.
func (c checkout) mayHideFiles(name string) bool {
	info, err := os.Lstat(filepath.Join(c.dir, name))
	return err == nil && (path.Base(name) == ".gitignore" || info.Mode()&fs.ModeSymlink != 0)
}

// strays lists the untracked files and folders that hold nothing ignored and nothing of keep.
func (c checkout) strays(ctx context.Context, keep []string) ([]string, error) {
	untracked, err := c.untracked(ctx, "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	strays, err := newPathSet(keep).outside(c.dir, untracked)
	if err != nil {
		return nil, err
	}
	listed := newPathSet(untracked)
	unsure := func(name string) bool { return !listed.members[name] || isDir(filepath.Join(c.dir, name)) }
	if !slices.ContainsFunc(strays, unsure) {
		return strays, nil
	}
	ignored, err := c.untracked(ctx, "--exclude-standard", "--directory", "--ignored")
	if err != nil {
		return nil, err
	}
	return newPathSet(ignored).outside(c.dir, strays)
}
