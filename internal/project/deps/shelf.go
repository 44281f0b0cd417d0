package deps

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"agent-team/internal/store"
)

// A folder that changes while it is copied is copied again once it has been still for quiet, within patience.
const (
	quiet    = 2 * time.Second
	patience = time.Minute
)

// Unsettled is an error that says that no whole copy of one of the owner's folders is to be had now.
type Unsettled struct {
	Source string
	Lost   bool // it is only a part of what it was; otherwise it keeps changing
}

func (u *Unsettled) Error() string {
	if u.Lost {
		return u.Source + " has lost files since the run last saw it"
	}
	return u.Source + " keeps changing, so it cannot be copied"
}

// shelf is a run's copy of one folder.
type shelf struct {
	Folder
	dir, record string
	manifests   []string
	follow      bool

	last  atomic.Pointer[listing] // the owner's folder as it was last copied or, before that, first seen
	begun atomic.Bool             // the copy is made or on its way

	turn   chan struct{} // a lock for the copy and for chosen, which a caller can stop waiting for
	chosen bool          // the copy is the one that this command goes on with
}

func newShelf(where Stock, f Folder, manifests []string) *shelf {
	name := digest(f.Path, f.Source)
	return &shelf{
		Folder: f, dir: filepath.Join(where.Dir, name), record: filepath.Join(where.Records, digest(f.Path)+".json"),
		manifests: manifests, follow: where.Follow, turn: make(chan struct{}, 1),
	}
}

// stager copies a folder, and returns the tally of what it read.
type stager func(from string) (tally, error)

// give has stage copy a folder that is whole. That is the run's own, or the owner's when the run has yet to begin one.
// stage may be called several times, and the last counts.
func (sh *shelf) give(ctx context.Context, stage stager) (fromOwner bool, err error) {
	fromOwner = !sh.begun.Load() && !isDir(sh.dir)
	if fromOwner {
		err = sh.copyWhole(ctx, patience, stage)
	} else {
		err = sh.keep(ctx)
	}
	if unsettled, ok := errors.AsType[*Unsettled](err); ok && unsettled.Lost {
		_ = os.Remove(sh.record) // the owner may have meant it, so the next command takes the folder as it is
	}
	if err != nil || fromOwner {
		return fromOwner, err
	}
	_, err = stage(sh.dir)
	return false, err
}

// keep makes the run's copy. One that an earlier command made stays, unless the owner's folder replaces it.
func (sh *shelf) keep(ctx context.Context) error {
	select {
	case sh.turn <- struct{}{}:
		defer func() { <-sh.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	sh.begun.Store(true)
	if sh.chosen && isDir(sh.dir) {
		return nil
	}
	var err error
	switch {
	case !sh.isWhole():
		err = sh.take(ctx, patience)
	case sh.look().replaces(*sh.last.Load(), sh.follow):
		err = sh.take(ctx, 0)
		if _, unsettled := errors.AsType[*Unsettled](err); unsettled {
			err = nil // the earlier copy stays
		}
	}
	sh.chosen = err == nil
	return err
}

// isWhole reports whether the copy on disk has all that was put in it. A crash or a half-done cleaning can leave less.
func (sh *shelf) isWhole() bool {
	want, have := sh.last.Load().Tally, count(sh.dir)
	return isDir(sh.dir) && have.Files == want.Files && have.Bytes == want.Bytes
}

// take copies the owner's folder as it is, with no path changed.
func (sh *shelf) take(ctx context.Context, wait time.Duration) error {
	staging := sh.dir + ".new"
	defer os.RemoveAll(staging)
	err := sh.copyWhole(ctx, wait, func(from string) (tally, error) {
		return (&copier{source: from, staging: staging}).run(ctx)
	})
	if err == nil {
		err = os.RemoveAll(sh.dir)
	}
	if err != nil {
		return err
	}
	return os.Rename(staging, sh.dir)
}

// copyWhole has stage copy the owner's folder, until that did not change meanwhile. It records what was copied.
func (sh *shelf) copyWhole(ctx context.Context, wait time.Duration, stage stager) error {
	deadline := time.Now().Add(wait)
	last := *sh.last.Load()
	before := glance(sh.Folder, sh.manifests)
	before.Tally = last.Tally // the files are counted as they are copied, which saves a walk
	if before.isPartOf(last) {
		return &Unsettled{Source: sh.Source, Lost: true}
	}
	for {
		copied, err := stage(sh.Source)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a file that vanished is a change like any other
			return err
		}
		after := sh.look()
		switch {
		case err != nil || after.Tally != copied:
		case after.isPartOf(last):
			return &Unsettled{Source: sh.Source, Lost: true}
		default:
			sh.last.Store(&after)
			return store.WriteJSON(sh.record, after)
		}
		before, err = sh.awaitRest(ctx, before, deadline)
		if err != nil {
			return err
		}
	}
}

// awaitRest waits for the end of an install. That may be still for long while it downloads, so the folder
// must also be more than a part of the earlier one.
func (sh *shelf) awaitRest(ctx context.Context, earlier listing, deadline time.Time) (listing, error) {
	now, still := sh.look(), false
	for time.Now().Before(deadline) {
		if err := pause(ctx); err != nil {
			return now, err
		}
		next := sh.look()
		now, still = next, next.Tally == now.Tally
		if still && !now.isPartOf(earlier) {
			return now, nil
		}
	}
	return now, &Unsettled{Source: sh.Source, Lost: still}
}

// look lists the owner's folder.
func (sh *shelf) look() listing {
	l := glance(sh.Folder, sh.manifests)
	l.Tally = count(sh.Source)
	return l
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(quiet):
		return nil
	}
}
