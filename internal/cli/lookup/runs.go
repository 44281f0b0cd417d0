package lookup

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"agent-team/internal/cli/console"
	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow/task"
)

// Finder finds the run that a command line names, and reads or opens it.
type Finder struct {
	place Place
	io    console.Console
}

// NewFinder returns a finder whose default is the latest run of the project at place.
func NewFinder(place Place, io console.Console) Finder { return Finder{place, io} }

// Purpose is what a command wants this project's latest run for.
type Purpose int

// The purposes.
const (
	ToLook Purpose = iota // an older run will do, with a warning
	ToAct                 // only the latest will do
)

// latest names this project's latest run, as no id at all does.
const latest = "latest"

// Find returns the folder of the run whose id is, begins with or ends with id or, for "", of this project's latest.
func (f Finder) Find(ctx context.Context, id string, why Purpose) (string, error) {
	if id != "" && id != latest {
		return history.Resolve(f.place.Home, func() string { return f.place.ScopeOfRuns(ctx, false) }, id)
	}
	return f.latestRun(ctx, why)
}

func (f Finder) latestRun(ctx context.Context, why Purpose) (string, error) {
	repo, err := f.place.Project(ctx)
	if err != nil {
		return "", err
	}
	dir, doubt := history.Latest(f.place.Home, repo.Root, func(journal.Start) bool { return true })
	switch {
	case doubt == nil && dir == "":
		return "", fail.Usage("this project has no runs").Hint(`start one: team run "TASK"`)
	case doubt == nil:
		return dir, nil
	case dir == "" || why == ToAct:
		return "", latestInDoubt(dir, doubt)
	}
	f.io.Say("warning: this may not be the project's latest run, since a newer one cannot be read: %v", doubt)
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

// Read returns the state of a run, without taking its lock.
func (f Finder) Read(ctx context.Context, id string) (*runstate.Reader, error) {
	dir, err := f.Find(ctx, id, ToLook)
	if err != nil {
		return nil, err
	}
	return engine.Read(dir)
}

// Changing returns the id of a run that makes a change: the one named or, for "", this project's latest.
func (f Finder) Changing(ctx context.Context, id string) (string, error) {
	dir, err := f.Find(ctx, id, ToAct)
	if err != nil {
		return "", err
	}
	start, err := journal.ReadStart(dir)
	if err != nil || !Kinds[start.Kind].ReadOnly {
		return filepath.Base(dir), err
	}
	if id == "" || id == latest {
		changes := func(earlier journal.Start) bool { return !Kinds[earlier.Kind].ReadOnly }
		dir, doubt := history.Latest(f.place.Home, start.Project, changes)
		if doubt != nil {
			return "", latestInDoubt(dir, doubt)
		} else if dir != "" {
			return filepath.Base(dir), nil
		}
	}
	return "", fail.Usage("run %s is a %s, which makes no change", start.Run, start.Kind).
		Hint("see what it found: team report %s", start.Run)
}

// Open takes the lock of a run that no engine is driving.
func (f Finder) Open(ctx context.Context, id string) (*engine.Run, error) {
	if err := f.place.RefuseInsideRun(); err != nil {
		return nil, err
	}
	dir, err := f.Find(ctx, id, ToAct)
	if err != nil {
		return nil, err
	}
	r, err := engine.Open(ctx, f.place.World(f.io.PrintEvent), dir)
	id = filepath.Base(dir)
	if errors.Is(err, engine.ErrLive) {
		return nil, fail.Usage("run %s is still running", id).
			Hint("see how far it is: team status %s", id).
			Hint("or stop it: team stop %s", id)
	}
	return r, err
}

// OpenToChange is Open for a run that makes a change.
func (f Finder) OpenToChange(ctx context.Context, id string) (*engine.Run, error) {
	id, err := f.Changing(ctx, id)
	if err != nil {
		return nil, err
	}
	return f.Open(ctx, id)
}

// StateOf returns the state of a run to which nothing is appending.
func StateOf(r *engine.Run) *runstate.State {
	return engine.Look(r.Journal, func(s *runstate.State) *runstate.State { return s })
}

// WithCheckout reads from the user's files what is applied. A run outlives its project, so that may fail.
func (f Finder) WithCheckout(ctx context.Context, s *runstate.State) *runstate.State {
	if !s.HasDelivery() {
		return s
	}
	var seen *runstate.State
	repo, err := git.Open(ctx, s.Start.Project, f.place.Env)
	if err == nil {
		seen, err = engine.WithCheckout(ctx, repo, s)
	}
	if err != nil {
		f.io.Say("warning: what is applied is shown as the run recorded it: %v", err)
		return s
	}
	return seen
}

// WorktreeOf finds the job that a command line names, and makes its worktree again if that was cleaned away.
func (f Finder) WorktreeOf(ctx context.Context, id, subtask string) (*runstate.State, journal.JobID, error) {
	reader, err := f.Read(ctx, id)
	if err != nil {
		return nil, "", err
	}
	id = reader.Start.Run
	job, err := task.FindJob(id, reader.Plan, subtask)
	if err != nil {
		return nil, "", err
	}
	started := reader.Job(job).Head.Commit != ""
	// A worktree that was made ahead is nobody's to edit: it goes again if the plan changes.
	ahead := !started && job.Subtask() != "" && reader.Job(job+":merge").Head.Commit == ""
	if _, err := os.Stat(reader.Start.Worktree(job)); err == nil && !ahead {
		return reader.State, job, nil
	}
	if !started {
		return nil, "", fail.Usage("%s has not started, so it has no worktree", subtask).
			Hint("see where it stands: team status %s", id)
	}
	r, err := f.Open(ctx, id)
	if err != nil {
		return nil, "", err
	}
	defer r.Close()
	return reader.State, job, workspace.NewPool(r).Workspace(job).Remake(ctx)
}
