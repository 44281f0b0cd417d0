package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// watch is the second line behind confinement: it says what moved in the user's checkout while a
// member that is not confined was at work. It reverts nothing, since it may have been the user.
// It looks beside the run, so that no call waits for it.
type watch struct {
	first   sync.Once
	looking sync.WaitGroup
	turn    sync.Mutex // one look at a time
	last    *checkout

	mu       sync.Mutex
	working  map[string]int
	suspects []string // who has worked since the last look began
	due      bool
}

type checkout struct {
	files git.Snapshot
	refs  map[string]string
}

// watchCall notes that an unconfined call begins, and returns what to do when it ends.
func (r *Run) watchCall(ctx context.Context, member string) (ended func()) {
	w := &r.watch
	w.first.Do(func() {
		w.working = map[string]int{}
		w.last, _ = r.lookAtCheckout(ctx) // without one, the next look is the first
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
			w.looking.Go(func() { r.compareCheckout(ctx) })
		}
	}
}

func (r *Run) compareCheckout(ctx context.Context) {
	w := &r.watch
	w.turn.Lock()
	defer w.turn.Unlock()
	w.mu.Lock()
	suspects := w.suspects
	w.due, w.suspects = false, slices.Sorted(maps.Keys(w.working))
	w.mu.Unlock()

	now, err := r.lookAtCheckout(ctx)
	before := w.last
	if err != nil {
		return // a file in mid-write; the next look covers this one's time too
	}
	if w.last = now; before == nil {
		return
	}
	var moved []string
	if before.files.Tree != now.files.Tree {
		changes, _ := r.Repo.Changes(ctx, before.files.Commit, now.files.Commit)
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
		_ = r.Say(journal.Warned, "", "your checkout changed around a call to %s, which is not confined: %s; nothing was reverted, since it may have been you",
			strings.Join(suspects, " or "), render.Few(moved))
	}
}

func (r *Run) lookAtCheckout(ctx context.Context) (*checkout, error) {
	files, err := r.Repo.Snapshot(ctx, r.Base.Commit)
	if err != nil {
		return nil, err
	}
	refs, err := r.Repo.Refs(ctx, "refs/")
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(refs, func(name, _ string) bool {
		return strings.HasPrefix(name, "refs/team/") || strings.HasPrefix(name, "refs/heads/team/") || strings.HasPrefix(name, "refs/heads/team-2")
	})
	head, err := r.Repo.Head(ctx)
	if refs["HEAD"] = head.Branch; head.Branch == "" {
		refs["HEAD"] = head.Commit
	}
	return &checkout{files, refs}, err
}
