package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// BlockedError means that a delivery would have cost the user something, so nothing was written.
type BlockedError struct {
	Paths []string
	Why   string
}

func (e *BlockedError) Error() string { return e.Why + ": " + nameSome(e.Paths) }

// Delivery turns the user's files from one commit into another.
type Delivery struct {
	From, To string
	Raw      string // a commit with some of To's files as they are to be on disk, past all filters; or ""
}

// Deliver touches only the paths that differ or are in Raw, and never the index. It returns
// a *BlockedError when such a path is no longer as in From, or something else is in its way.
//
// Every new file is written aside first, so a full disk or a failing filter
// changes nothing. Then each is renamed into place, which ctx cannot interrupt.
func (r *Repo) Deliver(ctx context.Context, d Delivery) error {
	return (&delivery{Delivery: d, repo: r}).run(ctx)
}

// FinishDelivery completes a Deliver that may have been cut short. A path may be
// as in From, as in To, missing, or the start of what To holds; anything else
// is the user's edit, and gives a *BlockedError.
func (r *Repo) FinishDelivery(ctx context.Context, d Delivery) error {
	return (&delivery{Delivery: d, repo: r, resumed: true}).run(ctx)
}

type delivery struct {
	Delivery
	repo    *Repo
	resumed bool
	changes []difference
	raw     map[string]entry
	modes   permissions // that the files of raw had, and their folders
	deleted pathSet
	staging string // holds the new files until they are moved into place
}

// changesOf lists what d writes or deletes, and the files of its Raw.
func (r *Repo) changesOf(ctx context.Context, d Delivery) (changes []difference, raw map[string]entry, err error) {
	changes, err = r.compare(ctx, d.From, d.To)
	if err != nil || d.Raw == "" {
		return changes, nil, err
	}
	raw, err = r.readTree(ctx, d.Raw)
	if err != nil {
		return nil, nil, err
	}
	files, err := r.readTree(ctx, d.To)
	changed := oldEntries(changes)
	for name := range raw {
		if _, listed := changed[name]; !listed { // it differs only in what the filters hide
			changes = append(changes, difference{Change{name, 'M'}, files[name], files[name]})
		}
	}
	return changes, raw, err
}

func (d *delivery) run(ctx context.Context) (err error) {
	d.changes, d.raw, err = d.repo.changesOf(ctx, d.Delivery)
	if err != nil || len(d.changes) == 0 {
		return err
	}
	d.modes, err = d.repo.readPermissions(ctx, d.Raw)
	if err != nil {
		return err
	}
	var deleted, written []string
	for _, c := range d.changes {
		if c.to.exists() {
			written = append(written, c.Path)
		} else {
			deleted = append(deleted, c.Path)
		}
	}
	d.deleted = newPathSet(deleted)

	unlock, err := d.repo.lockFiles(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	d.staging = filepath.Join(d.repo.gitDir, "team-delivery")
	defer func() { _ = os.RemoveAll(d.staging) }()
	if err := d.stage(ctx, written); err != nil {
		return fmt.Errorf("prepare the new files: %w", err)
	}
	if err := d.check(ctx); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return d.write(deleted)
}

// lockFiles makes runs take turns at changing the user's checkout.
func (r *Repo) lockFiles(ctx context.Context) (unlock func(), err error) {
	lock := flock.New(filepath.Join(r.gitDir, "team-delivery.flock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %q: %w", r.Root, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// stage checks the new files out, through the user's filters and line endings unless they are raw.
func (d *delivery) stage(ctx context.Context, written []string) error {
	if err := errors.Join(os.RemoveAll(d.staging), os.Mkdir(d.staging, 0o700)); err != nil {
		return err
	}
	scratch, discard, err := d.repo.scratch()
	if err != nil {
		return err
	}
	defer discard()
	git := scratch.git
	if slices.ContainsFunc(d.changes, func(c difference) bool { return path.Base(c.Path) == ".gitattributes" }) {
		git = git.on(d.repo.gitDir, d.staging) // away from the user's files, the new attributes count
	}
	if err := git.checkOut(ctx, d.To, written, d.staging); err != nil {
		return err
	}
	return d.stageRaw(ctx)
}

// stageRaw replaces the content of staged files, which keep their modes.
func (d *delivery) stageRaw(ctx context.Context) error {
	if len(d.raw) == 0 {
		return nil
	}
	var names []string
	var entries []entry
	for name, e := range d.raw {
		names = append(names, name)
		entries = append(entries, e)
	}
	texts, err := d.repo.readBlobs(ctx, entries)
	for i, text := range texts {
		err = errors.Join(err, os.WriteFile(filepath.Join(d.staging, names[i]), []byte(text), 0o666))
	}
	return err
}

// checkOut writes some of commit's files under dir. It replaces the index.
func (c command) checkOut(ctx context.Context, commit string, names []string, dir string) error {
	if err := c.do(ctx, "read-tree", "--end-of-options", commit); err != nil {
		return err
	}
	return c.feed(ctx, names, "checkout-index", "--prefix="+dir+"/", "-z", "--stdin")
}

func (d *delivery) write(deleted []string) error {
	for _, name := range deleted {
		if err := d.remove(name); err != nil {
			return fmt.Errorf("delete %q: %w", name, err)
		}
	}
	for _, c := range d.changes {
		if !c.to.exists() {
			continue
		}
		if err := d.place(c); err != nil {
			return fmt.Errorf("write %q: %w", c.Path, err)
		}
	}
	// As git does, drop the folders that are now empty, but not the one the user is standing in.
	for _, name := range deleted {
		for _, dir := range slices.Backward(slices.Collect(parents(name))) {
			if dir != d.repo.Prefix && d.repo.obstacle(dir) == "" {
				_ = syscall.Rmdir(filepath.Join(d.repo.Root, dir))
			}
		}
	}
	return nil
}

func (d *delivery) remove(name string) error {
	if info := d.repo.lstat(name); info == nil || info.IsDir() {
		return nil // done before the interruption
	}
	return os.Remove(filepath.Join(d.repo.Root, name))
}

func (d *delivery) place(c difference) error {
	staged, target := filepath.Join(d.staging, c.Path), filepath.Join(d.repo.Root, c.Path)
	old := d.repo.lstat(c.Path)
	var err error
	switch {
	case old == nil:
		err = d.makeFolders(c.Path)
	case old.IsDir():
		err = removeEmpty(target)
	}
	if err == nil {
		err = d.setPermissions(staged, old, c)
	}
	if err != nil {
		return err
	}
	err = os.Rename(staged, target)
	if errors.Is(err, syscall.EXDEV) {
		return moveAcross(staged, target)
	}
	return err
}

// removeEmpty removes a tree of empty folders, and fails rather than remove a file.
func removeEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if e.IsDir() {
			err = errors.Join(err, removeEmpty(filepath.Join(dir, e.Name())))
		}
	}
	return errors.Join(err, syscall.Rmdir(dir))
}

// moveAcross replaces target atomically with a file from another file system.
func moveAcross(staged, target string) error {
	beside := filepath.Join(filepath.Dir(target), ".team-delivery")
	_ = os.Remove(beside) // left by a crash
	link, err := os.Readlink(staged)
	if err == nil {
		err = os.Symlink(link, beside)
	} else {
		_, err = copyFile(staged, beside)
	}
	if err == nil {
		err = os.Rename(beside, target)
	}
	if err != nil {
		_ = os.Remove(beside)
	}
	return err
}
