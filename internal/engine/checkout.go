package engine

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/store"
)

// Checkout locks and watches the user's own working directory.
//
// The watch is a fallback for members that are not confined: it warns of files and refs that changed there while
// such a member was working. It reverts nothing, since the user may have made the change. It compares in the
// background, so that no call to a member waits for it.
type Checkout struct {
	run *Run

	first   sync.Once
	looking sync.WaitGroup
	// turn is held during a comparison, so that only one runs at a time.
	turn sync.Mutex
	last *sighting

	mu      sync.Mutex
	working map[string]int
	// suspects are the unconfined members that have been working since the last snapshot began.
	suspects []string
	due      bool
}

type sighting struct {
	files git.Snapshot
	refs  map[string]string
}

// Watch notes that a call to an unconfined member begins. It returns the function to call when that call ends.
func (w *Checkout) Watch(ctx context.Context, member string) (ended func()) {
	w.first.Do(func() {
		w.working = map[string]int{}
		// If this snapshot fails, the next one becomes the starting point for comparisons.
		w.last, _ = w.look(ctx)
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	w.working[member]++
	w.suspects = Distinct(w.suspects, []string{member})
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.working[member]--; w.working[member] == 0 {
			delete(w.working, member)
		}
		if !w.due {
			w.due = true
			w.looking.Go(func() { w.compare(ctx) })
		}
	}
}

func (w *Checkout) compare(ctx context.Context) {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.mu.Lock()
	suspects := w.suspects
	w.due, w.suspects = false, slices.Sorted(maps.Keys(w.working))
	w.mu.Unlock()

	now, err := w.look(ctx)
	before := w.last
	if err != nil {
		// A file may have been changing during the snapshot. The next comparison covers this period too.
		return
	}
	if w.last = now; before == nil {
		return
	}
	var moved []string
	if before.files.Tree != now.files.Tree {
		changes, _ := w.run.Repo.Changes(ctx, before.files.Commit, now.files.Commit)
		for _, change := range changes {
			moved = append(moved, change.Path)
		}
	}
	for _, ref := range Distinct(slices.Sorted(maps.Keys(before.refs)), slices.Sorted(maps.Keys(now.refs))) {
		if before.refs[ref] != now.refs[ref] {
			moved = append(moved, ref)
		}
	}
	if len(moved) > 0 {
		w.mu.Lock()
		// A member that began working during the snapshot may have made the change too.
		suspects = Distinct(suspects, w.suspects)
		w.mu.Unlock()
		// The error is ignored, because a journal that cannot be written fails the run's next step.
		_ = w.run.Say(journal.Warned, "", "your checkout changed around a call to %s, which is not confined: %s; nothing was reverted, since it may have been you",
			strings.Join(suspects, " or "), render.Few(moved))
	}
}

func (w *Checkout) look(ctx context.Context) (*sighting, error) {
	files, err := w.run.Repo.Snapshot(ctx, w.run.Base.Commit)
	if err != nil {
		return nil, err
	}
	refs, err := w.run.Repo.Refs(ctx, "refs/")
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(refs, func(name, _ string) bool {
		return strings.HasPrefix(name, git.RunRefPrefix) ||
			strings.HasPrefix(name, "refs/heads/team/") || strings.HasPrefix(name, "refs/heads/team-2")
	})
	head, err := w.run.Repo.Head(ctx)
	if refs["HEAD"] = head.Branch; head.Branch == "" {
		refs["HEAD"] = head.Commit
	}
	return &sighting{files, refs}, err
}

// Lock keeps two runs from writing the user's files at once. That would leave a mixture which neither run has
// tested.
func (w *Checkout) Lock(ctx context.Context) (unlock func(), err error) {
	if err := store.MakeDir(w.run.Path("..", ".locks")); err != nil {
		return nil, err
	}
	lock, err := lockFile(ctx, w.run.Path("..", ".locks", Digest(w.run.Project)), math.MaxInt64)
	return func() { _ = lock.Close() }, err
}

// Use calls f while no other run can write the user's files. Changes that f makes there are not reported as a
// member's.
func (w *Checkout) Use(ctx context.Context, f func() error) error {
	unlock, err := w.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	w.looking.Wait()
	err = f()
	if w.last != nil {
		w.last, _ = w.look(ctx) // without one, the next look is the first
	}
	return err
}

// Wait returns once every comparison of the user's files has ended, and any warning is recorded.
func (w *Checkout) Wait() { w.looking.Wait() }
