package workspace

import (
	"context"
	"errors"
	"sync"

	"agent-team/internal/journal"
)

// earlyMerge is the merge that the subtasks will make if their work passes as it is, gated in a clean checkout.
type earlyMerge struct {
	*early[*journal.Gate]
	of string // names the work

	foreseen chan struct{} // closed once tree is set, or cannot be
	tree     string
	mayGate  chan struct{}
	allow    func() // closes mayGate
}

// ExpectMerge sets a clean checkout up for the merge of the work that of names, and ends that of any other.
// With gate it also runs the gates there; until then they would be in the way of a subtask's.
// foresee returns those gates, or an error when there is no merge to gate.
func (a *Ahead) ExpectMerge(of string, gate bool, foresee func(context.Context) (Gates, error)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.pool.slow.Load() || !a.canCheck() {
		return
	}
	if a.merge == nil || a.merge.of != of {
		a.beginMerge(of, foresee)
	}
	if gate {
		a.merge.allow()
	}
}

func (a *Ahead) beginMerge(of string, foresee func(context.Context) (Gates, error)) {
	if a.clean == nil {
		a.clean = a.newChecker(journal.Integration)
		a.clean.early = true
	}
	m := &earlyMerge{of: of, foreseen: make(chan struct{}), mayGate: make(chan struct{})}
	m.allow = sync.OnceFunc(func() { close(m.mayGate) })
	earlier, w, result := a.merge, a.clean, &journal.Gate{}
	a.merge = m
	m.early = beginEarly(a, result, func(ctx context.Context) error {
		if earlier != nil {
			earlier.cancel()
			_ = earlier.wait()
		}
		g, err := foresee(ctx)
		m.tree = g.Place.Files.Tree
		if close(m.foreseen); err != nil {
			return err
		}
		g.Space, g.Place.Built, g.WasRed = w, true, nil
		if err := w.setUpClean(ctx, g.Place); err != nil {
			return a.orRemove(ctx, w, err)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-m.mayGate:
		}
		gate, err := g.Try(ctx)
		*result = *gate
		return err
	})
}

// setUpClean leaves the place's files with their setup and nothing else, so that the next scrub has nothing to do.
func (w *Workspace) setUpClean(ctx context.Context, p Place) error {
	if w.pristine = false; w.tree.Exists() {
		if err := w.scrub(ctx, p); err != nil {
			return err
		}
	}
	err := w.Enter(ctx, p)
	w.pristine = err == nil
	return err
}

// DropMerge ends the work on a merge that is no longer expected.
func (a *Ahead) DropMerge() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.merge != nil {
		a.merge.of = ""
		a.merge.cancel()
	}
}

// checksOfMerge returns, by command, the checks that were run ahead for these gates. It has none unless all were green,
// since a command may need the files of one before it. Otherwise red is the one that failed, if one did. a may be nil.
func (a *Ahead) checksOfMerge(ctx context.Context, g Gates) (checks map[string]journal.Check, red journal.Check) {
	checks = map[string]journal.Check{}
	if a == nil || !g.Clean || g.Space.early || g.Space.job != journal.Integration {
		return checks, red
	}
	a.mu.Lock()
	m := a.merge
	a.mu.Unlock()
	if m == nil {
		return checks, red
	}
	defer context.AfterFunc(ctx, m.cancel)()
	if <-m.foreseen; m.tree != g.Place.Files.Tree {
		m.cancel()
	}
	m.allow()
	err := m.wait()
	a.removeClean()
	switch {
	case err != nil || m.tree != g.Place.Files.Tree:
	case m.thing.Colour == journal.Red:
		red = m.thing.LastCheck()
	case m.thing.Colour == journal.Green:
		for _, check := range m.thing.Checks {
			checks[check.Command] = check
		}
	}
	return checks, red
}

// removeClean deletes the early merge's checkout in the background, once nothing runs in it.
func (a *Ahead) removeClean() {
	a.mu.Lock()
	defer a.mu.Unlock()
	m, w := a.merge, a.clean
	if a.merge, a.clean = nil, nil; m == nil {
		return
	}
	m.cancel()
	a.working.Go(func() {
		_ = errors.Join(m.wait(), w.remove(context.WithoutCancel(a.ctx))) // team clean removes one that stays
	})
}
