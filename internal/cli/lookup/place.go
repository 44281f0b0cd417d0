// Package lookup finds what a command is about: the project that the user stands in, and its runs.
package lookup

import (
	"context"
	"encoding/json"
	"errors"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/history"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// Place is where a command was started.
type Place struct {
	Dir   string
	Env   []string
	Home  home.Dir
	State string // where runs keep their worktrees
}

// Project opens the repository that the user stands in.
func (p Place) Project(ctx context.Context) (*git.Repo, error) {
	repo, err := git.Open(ctx, p.Dir, p.Env)
	if errors.Is(err, git.ErrNotRepository) {
		return nil, fail.Usage("%s is not in a git repository, and a run keeps its work in one", p.Dir).
			Hint("go to your project, or make this folder one: git init")
	}
	return repo, err
}

// ProjectIfAny is Project for a command that also works outside one, where it returns nil.
func (p Place) ProjectIfAny(ctx context.Context) (*git.Repo, error) {
	repo, err := git.Open(ctx, p.Dir, p.Env)
	if errors.Is(err, git.ErrNotRepository) {
		return nil, nil
	}
	return repo, err
}

// World is what an engine needs from this process. tell gets each new event.
func (p Place) World(tell func(journal.Event)) engine.World {
	return engine.World{
		Home: p.Home, State: p.State, Env: p.Env, Tell: tell,
		Summarize: history.Summarize, Report: report.Markdown, Status: statusJSON,
	}
}

func statusJSON(s *runstate.State) ([]byte, error) { return json.Marshal(report.StatusOf(s)) }

// RefuseToMember keeps a model that works in a run from widening its own authority.
func (p Place) RefuseToMember(action string) error {
	return p.refuseIfMember(action, "leave that to the user")
}

// RefuseInsideRun keeps a model that works in a run from starting or steering one.
func (p Place) RefuseInsideRun() error {
	return p.refuseIfMember("start or steer a run", "do the work yourself")
}

func (p Place) refuseIfMember(action, instead string) error {
	if id := proc.Getenv(p.Env, "TEAM_RUN"); id != "" {
		return fail.Usage("this is a member of run %s, and a member cannot %s", id, action).Hint("%s", instead)
	}
	return nil
}

// ScopeOfRuns is the project whose runs a command covers: "", for every one, with --all or outside a repository.
func (p Place) ScopeOfRuns(ctx context.Context, all bool) string {
	if repo, err := p.Project(ctx); err == nil && !all {
		return repo.Root
	}
	return ""
}

// FilesNow lists what a run would start from, untracked files too. With no repository there are none.
func FilesNow(ctx context.Context, repo *git.Repo) ([]string, error) {
	if repo == nil {
		return nil, nil
	}
	now, err := repo.Snapshot(ctx, "")
	if err != nil {
		return nil, err
	}
	return repo.Files(ctx, now.Commit)
}
