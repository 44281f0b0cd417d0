package cli

import (
	"context"
	"path/filepath"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/run"
)

// purpose is what a command wants this project's latest run for.
type purpose int

const (
	toLook purpose = iota // an older run will do, with a warning
	toAct                 // only the latest will do
)

// runToActOn is findRun for a command that must not fall back on an older run.
func (a *app) runToActOn(ctx context.Context, id string) (string, error) {
	if id != "" {
		return run.Find(a.home, id)
	}
	return a.latestRun(ctx, toAct)
}

// latestRun returns the folder of this project's latest run.
func (a *app) latestRun(ctx context.Context, why purpose) (string, error) {
	repo, err := a.project(ctx)
	if err != nil {
		return "", err
	}
	dir, doubt := run.Latest(a.home, repo.Root, func(journal.Start) bool { return true })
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
