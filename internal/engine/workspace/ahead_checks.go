package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// checkPrefix names the worktrees in which commands are run ahead. No member ever works in one.
const checkPrefix = "_check"

const (
	// slowCommand is how long a gate or a setup must take for a further worktree to be worth making.
	slowCommand = 200 * time.Millisecond
	// slowWorker is how long a worker must take for that, when no command has shown it.
	slowWorker = 2 * time.Second
)

// errNotEarly ends work ahead that has met anything but the plain case. The step that needs it then does it properly.
var errNotEarly = errors.New("it cannot be done ahead")

// checker is a worktree for the checks of one subtask's tests. One thing at a time happens in it.
type checker struct {
	space *Workspace
	ready *early[*Workspace] // its setup
	since time.Time
	probe *earlyProbe // the latest
}

// earlyProbe is a probe that runs beside the gate.
type earlyProbe struct {
	*early[*journal.Gate]
	tree  string
	begun atomic.Bool // its worktree was ready
}

func (a *Ahead) newChecker(job journal.JobID) *Workspace {
	a.made++
	return a.pool.Apart(journal.JobID(fmt.Sprint(checkPrefix, a.made)), job)
}

// WithBaseline lends try a worktree for the gates on the user's files, since the planner reads the run's own meanwhile.
// It then serves for checks.
func (a *Ahead) WithBaseline(try func(*Workspace) error) error {
	w := a.pool.Apart(checkPrefix+"-baseline", journal.Baseline)
	a.mu.Lock()
	a.checkTrees = append(a.checkTrees, w)
	a.mu.Unlock()
	err := try(w)
	if err == nil && w.known {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.idle = append(a.idle, w)
	}
	return err
}

// ReadyChecks has up to count worktrees set up on the job's base while its worker thinks.
func (a *Ahead) ReadyChecks(job journal.JobID, base git.Snapshot, count int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for len(a.checkers[job]) < count && a.canCheck() {
		c := &checker{since: time.Now()}
		c.ready = beginEarly(a, (*Workspace)(nil), func(ctx context.Context) error {
			if !a.pool.slow.Load() && !waitOut(ctx, slowWorker) {
				return errNotEarly
			}
			a.awaitFirstSetups()
			c.space = a.takeChecker(job)
			return a.orRemove(ctx, c.space, c.space.Enter(ctx, Place{Files: base, Built: true}))
		})
		a.checkers[job] = append(a.checkers[job], c)
	}
}

// waitOut reports whether the time passed before ctx ended.
func waitOut(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// awaitFirstSetups lets the setups that workers are waiting for go first.
func (a *Ahead) awaitFirstSetups() {
	a.mu.Lock()
	setups := slices.Clone(a.firstSetups)
	a.mu.Unlock()
	for _, setup := range setups {
		_ = setup.wait() // its subtask reports a failure
	}
}

func (a *Ahead) takeChecker(job journal.JobID) *Workspace {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.idle) == 0 {
		a.idle = append(a.idle, a.newChecker(job))
		a.checkTrees = append(a.checkTrees, a.idle[0])
	}
	w := a.idle[0]
	a.idle, w.job, w.early = a.idle[1:], job, true
	return w
}

// canCheck is false once commands have shown that they cannot run ahead. The caller holds a.mu.
func (a *Ahead) canCheck() bool {
	return !a.failed && !a.pool.takesTurns() && !a.pool.SharesSetup()
}

// SharesSetup reports whether a setup command is exclusive, so that what it does in one worktree may reach another.
func (pool *Pool) SharesSetup() bool {
	project := pool.run.Roster.Project
	return slices.ContainsFunc(Texts(project.Setup), project.IsExclusive)
}

// orRemove returns err, after removing a worktree whose making it has cut short.
func (a *Ahead) orRemove(ctx context.Context, w *Workspace, err error) error {
	if err == nil {
		return nil
	}
	_ = w.remove(context.WithoutCancel(ctx)) // Close tries again
	w.known, w.at = false, git.Snapshot{}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failed = a.failed || ctx.Err() == nil
	return err
}

// HasCheckers reports whether any of the job's probes could be begun. It is asked as the job's gate begins.
func (a *Ahead) HasCheckers(job journal.JobID) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.checkers[job]) > 0 && a.canCheck() && (a.pool.slow.Load() || time.Since(a.checkers[job][0].since) > slowWorker)
}

// BeginProbe starts what Probe would do, as the job's nth probe, if there is a worktree for that.
func (g Gates) BeginProbe(n int, files git.Snapshot, expectRed bool) {
	a, job := g.Space.pool.ahead, g.Space.job
	a.mu.Lock()
	defer a.mu.Unlock()
	if n >= len(a.checkers[job]) {
		return
	}
	c, probe := a.checkers[job][n], &earlyProbe{tree: files.Tree}
	gate, earlier := &journal.Gate{}, c.probe
	c.probe = probe
	probe.early = beginEarly(a, gate, func(ctx context.Context) error {
		if earlier != nil {
			earlier.cancel()
			_ = earlier.wait()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.ready.done:
		}
		if c.ready.err != nil {
			return c.ready.err
		}
		probe.begun.Store(true)
		got, err := g.probeIn(ctx, c.space, files, expectRed)
		*gate = *got
		return err
	})
}

// probeIn runs the probe in another worktree, with what the work's own has installed.
func (g Gates) probeIn(ctx context.Context, w *Workspace, files git.Snapshot, expectRed bool) (*journal.Gate, error) {
	changed, err := w.changed(ctx, g.Place)
	if err != nil {
		return &journal.Gate{}, err
	}
	manifests, err := w.project.changedManifests(ctx, g.Place.Base, g.Place.Files)
	if err == nil && (len(manifests) > 0 || w.installedForWork) {
		w.installedForWork = len(manifests) > 0
		err = w.Enter(ctx, Place{Files: g.Place.Files, Base: g.Place.Base, Built: true})
	}
	if err != nil {
		return &journal.Gate{}, err
	}
	place := Place{Files: files, Base: g.Place.Base, For: changed, Probe: true, ExpectRed: expectRed}
	return Gates{Commands: g.Commands, Space: w, Place: place}.Try(ctx)
}

// probed returns the result of a probe that was begun on these files, if it is one that Probe would have taken as it is.
func (a *Ahead) probed(ctx context.Context, g Gates, files git.Snapshot, expectRed bool) *journal.Gate {
	probe := a.probeOf(g.Space.job, files.Tree)
	if probe == nil {
		return nil
	}
	if !probe.begun.Load() { // its setup may take longer than the probe does where the work is
		probe.cancel()
	}
	defer context.AfterFunc(ctx, probe.cancel)()
	if probe.wait() != nil || a.pool.takesTurns() {
		return nil
	}
	gate := probe.thing
	if gate.Colour == journal.Green && slices.Equal(gate.Ran(), g.Commands) {
		return gate
	}
	if gate.Colour != journal.Red || !expectRed {
		return nil
	}
	last := gate.LastCheck()
	if !slices.Contains(g.Commands, last.Command) || last.TimedOut || cannotRun(last) || portWords.MatchString(a.pool.LogOf(last)) {
		return nil
	}
	return gate
}

func (a *Ahead) probeOf(job journal.JobID, tree string) *earlyProbe {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range a.checkers[job] {
		if c.probe != nil && c.probe.tree == tree {
			return c.probe
		}
	}
	return nil
}

// DropProbes ends the job's probes, whose work is not going to a verifier.
func (a *Ahead) DropProbes(job journal.JobID) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range a.checkers[job] {
		if c.probe != nil {
			c.probe.cancel()
		}
	}
}

// ReleaseChecks gives the job's worktrees to whichever subtask needs some next.
func (a *Ahead) ReleaseChecks(job journal.JobID) {
	a.DropProbes(job)
	a.mu.Lock()
	checkers := a.checkers[job]
	delete(a.checkers, job)
	a.mu.Unlock()
	for _, c := range checkers {
		c.ready.cancel()
		a.checking.Go(func() {
			if c.probe != nil {
				_ = c.probe.wait()
			}
			if c.ready.wait() == nil {
				a.mu.Lock()
				defer a.mu.Unlock()
				a.idle = append(a.idle, c.space)
			}
		})
	}
}

// yield ends every gate that runs ahead, since one that is waited for must run alone. a may be nil.
func (a *Ahead) yield() {
	if a == nil {
		return
	}
	a.DropMerge()
	a.mu.Lock()
	jobs := slices.Collect(maps.Keys(a.checkers))
	a.mu.Unlock()
	for _, job := range jobs {
		a.DropProbes(job)
	}
}

// RemoveCheckers deletes the worktrees of checks in the background. No subtask may be at work.
func (a *Ahead) RemoveCheckers() {
	a.checking.Wait()
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.checkTrees {
		a.working.Go(func() { _ = w.remove(context.WithoutCancel(a.ctx)) }) // team clean removes one that stays
	}
	a.checkTrees, a.idle = nil, nil
}
