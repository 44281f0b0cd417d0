package task

import (
	"context"
	"fmt"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/squad"
)

// fence is the step that undoes the job's changes to files which other squads own. It returns those files' paths.
func (vf *verifier) fence(ctx context.Context, j *job, try engine.Scope) ([]string, error) {
	if !vf.agreed.fenced() || j.step != journal.StepExecute {
		return nil, nil
	}
	fenced, err := engine.Step[trespass]{
		Name: "fence", Inputs: []string{j.head.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			changes, err := vf.repo.Changes(ctx, j.base.Commit, j.head.Commit)
			if err != nil {
				return journal.Event{}, err
			}
			var files []string
			// A subtask without a squad may work for each squad whose files it plans to touch. Finding those needs
			// the list of files.
			if j.subtask.Squad == "" {
				if files, err = vf.repo.Files(ctx, j.base.Commit); err != nil {
					return journal.Event{}, err
				}
			}
			lanes := squad.Lanes(vf.agreed.squads, j.subtask, files)
			var paths []string
			for _, change := range changes {
				if owner := squad.Owner(vf.agreed.squads, change.Path); owner != "" && !slices.Contains(lanes, owner) {
					paths = append(paths, change.Path)
				}
			}
			if len(paths) == 0 {
				return journal.Event{Type: journal.Noted}, nil
			}
			inside, err := vf.repo.Overlay(ctx, j.head.Commit, j.base.Commit, paths)
			if err == nil {
				err = vf.opener.keepWork(ctx, j.Job, inside)
			}
			return journal.Event{
				Type: journal.Saved, Work: new(asWork(inside)), Trespass: paths,
				Text: fmt.Sprintf("fence: it changed %s, which another squad owns; that is taken out", render.Few(paths)),
			}, err
		},
		Result: func(event journal.Event) trespass { return trespass{event.Trespass, event.Work} },
	}.Take(try)
	if fenced.without != nil {
		j.head = fenced.without.Snapshot
	}
	return fenced.paths, err
}

// trespass is the changes that a job made to other squads' files.
type trespass struct {
	paths []string
	// without is the job's work with those changes undone.
	without *git.Merge
}
