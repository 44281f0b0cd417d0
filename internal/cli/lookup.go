package cli

import (
	"context"
	"errors"
	"path/filepath"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// purpose is what a command wants this project's latest run for.
type purpose int

const (
	toLook purpose = iota // an older run will do, with a warning
	toAct                 // only the latest will do
)

// findRun returns the folder of the run with this id or, for "", of this project's latest.
func (a *app) findRun(ctx context.Context, id string, why purpose) (string, error) {
	if id != "" {
		return history.Find(a.home, id)
	}
	return a.latestRun(ctx, why)
}

func (a *app) latestRun(ctx context.Context, why purpose) (string, error) {
	repo, err := a.project(ctx)
	if err != nil {
		return "", err
	}
	dir, doubt := history.Latest(a.home, repo.Root, func(journal.Start) bool { return true })
	switch {
	case doubt == nil && dir == "":
		return "", fail.Usage("this project has no runs").Hint(`start one: team run "TASK"`)
	case doubt == nil:
		return dir, nil
	case dir == "" || why == toAct:
		return "", latestInDoubt(dir, doubt)
	}
	a.say("warning: this may not be the project's latest run, since a newer one cannot be read: %v", doubt)
	return dir, nil
}

// latestInDoubt refuses to guess. older is the folder of the newest run that can be read, or "".
func latestInDoubt(older string, doubt error) error {
	err := fail.New(fail.Failed, "what may be this project's latest run cannot be read: %w", doubt)
	if older != "" {
		return err.Hint("if you mean the run before it, name it: %s", filepath.Base(older))
	}
	return err
}

func (a *app) readRun(ctx context.Context, id string) (*runstate.Reader, error) {
	dir, err := a.findRun(ctx, id, toLook)
	if err != nil {
		return nil, err
	}
	return engine.Read(dir)
}

// changingRun returns the id of a run that makes a change: the one named or, for "", this project's latest.
func (a *app) changingRun(ctx context.Context, id string) (string, error) {
	dir, err := a.findRun(ctx, id, toAct)
	if err != nil {
		return "", err
	}
	start, err := journal.ReadStart(dir)
	if err != nil || !kinds[start.Kind].ReadOnly {
		return filepath.Base(dir), err
	}
	if id == "" {
		dir, doubt := history.Latest(a.home, start.Project, func(earlier journal.Start) bool { return !kinds[earlier.Kind].ReadOnly })
		if doubt != nil {
			return "", latestInDoubt(dir, doubt)
		} else if dir != "" {
			return filepath.Base(dir), nil
		}
	}
	return "", fail.Usage("run %s is a %s, which makes no change", start.Run, start.Kind).Hint("see what it found: team report %s", start.Run)
}

// openRun takes the lock of a run that no engine is driving.
func (a *app) openRun(ctx context.Context, id string) (*engine.Run, error) {
	if err := a.refuseInsideRun(); err != nil {
		return nil, err
	}
	dir, err := a.findRun(ctx, id, toAct)
	if err != nil {
		return nil, err
	}
	r, err := engine.Open(ctx, a.world(), dir)
	if id = filepath.Base(dir); errors.Is(err, engine.ErrLive) {
		return nil, fail.Usage("run %s is still running", id).Hint("see how far it is: team status %s", id).Hint("or stop it: team stop %s", id)
	}
	return r, err
}

// openToChange is openRun for a run that makes a change.
func (a *app) openToChange(ctx context.Context, id string) (*engine.Run, error) {
	id, err := a.changingRun(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.openRun(ctx, id)
}

// stateOf returns the state of a run to which nothing is appending.
func stateOf(r *engine.Run) *runstate.State {
	return engine.Look(r, func(s *runstate.State) *runstate.State { return s })
}

// scopeOfRuns is the project whose runs a command covers: "", for every one, with --all or outside a repository.
func (a *app) scopeOfRuns(ctx context.Context, all bool) string {
	if repo, err := a.project(ctx); err == nil && !all {
		return repo.Root
	}
	return ""
}

func (a *app) warnSkipped(skipped []error) {
	for _, err := range skipped {
		a.say("warning: skipped: %v", err)
	}
}
