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

// Checkout is the user's own files, as a run locks and watches them.
//
// The watch is the second line behind confinement: it says what moved in the user's checkout while a
// member that is not confined was at work. It reverts nothing, since it may have been the user.
// It looks beside the run, so that no call waits for it.
type Checkout struct {
	run *Run

	first   sync.Once
	looking sync.WaitGroup
	turn    sync.Mutex // one look at a time
	last    *sighting

	mu       sync.Mutex
	working  map[string]int
	suspects []string // who has worked since the last look began
	due      bool
}

type sighting struct {
	files git.Snapshot
	refs  map[string]string
}

// Watch notes that an unconfined call begins, and returns what to do when it ends.
func (w *Checkout) Watch(ctx context.Context, member string) (ended func()) {
	w.first.Do(func() {
		w.working = map[string]int{}
		w.last, _ = w.look(ctx) // without one, the next look is the first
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
		return // a file in mid-write; the next look covers this one's time too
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
		suspects = Distinct(suspects, w.suspects) // with whoever began during the look
		w.mu.Unlock()
		// A journal that cannot take this fails the run's next step.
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

// Lock keeps two runs from writing one checkout at once, which would land a tree that neither gated.
func (w *Checkout) Lock(ctx context.Context) (unlock func(), err error) {
	if err := store.MakeDir(w.run.Path("..", ".locks")); err != nil {
		return nil, err
	}
	lock, err := lockFile(ctx, w.run.Path("..", ".locks", Digest(w.run.Project)), math.MaxInt64)
	return func() { _ = lock.Close() }, err
}

// Use calls f while no run writes the user's files. What the engine has
// written there by the time that f returns is not reported as a member's change.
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

// Wait returns once the watch has reported all that it has seen.
func (w *Checkout) Wait() { w.looking.Wait() }
