package check

import (
	"context"
	"errors"
	"maps"
	"slices"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

const inheritedKey = "inherited"

// Inherit records, once, what the work of the runs that this one follows must still pass.
// It is copied, since those runs may be retried or forgotten later, while their work stays in this one's base.
func (c *Checker) Inherit(ctx context.Context) error {
	if _, known := c.log.Finished(inheritedKey); known || c.start.After == "" {
		return nil
	}
	chain, err := c.log.State().Chain()
	if err != nil {
		return err
	}
	oldest, _ := chain[0].Finished(inheritedKey) // the first run that can still be read knows of those before it
	candidates := slices.Clone(oldest.Carried)
	for _, earlier := range chain[:len(chain)-1] {
		if work, files, delivered := deliverableOf(earlier); delivered {
			demands := ownDemands(earlier, work)
			demands.Before, demands.After = earlier.Start.Base, files
			candidates = append(candidates, demands)
		}
	}
	event := journal.Event{Type: journal.Inherited, Key: inheritedKey}
	for _, earlier := range candidates {
		absent, err := c.lacks(ctx, c.start.Base, earlier)
		if err == nil && !absent {
			earlier.Brought, err = c.lacks(ctx, c.start.Files(), earlier)
			event.Carried = append(event.Carried, earlier)
		}
		if err == nil && !absent {
			name := "carried/" + earlier.Run
			err = errors.Join(c.refs.Keep(ctx, name+"/before", earlier.Before), c.refs.Keep(ctx, name+"/after", earlier.After))
		}
		if err != nil {
			return err
		}
	}
	return c.log.AppendOnce(event)
}

// lacks reports whether the files hold none of the earlier run's work.
func (c *Checker) lacks(ctx context.Context, files git.Snapshot, earlier journal.Carried) (bool, error) {
	return c.repo.LacksChange(ctx, files.Commit, earlier.Before, earlier.After)
}

// deliverableOf returns the work of the run that may have left it: its result, or else the part that was applied.
func deliverableOf(s *runstate.State) (work Extent, files git.Snapshot, exists bool) {
	if s.Result != nil {
		return Whole(), s.Result.Snapshot, true
	}
	if len(s.Applied) == 0 {
		return work, files, false
	}
	var ids []string
	for _, job := range slices.Sorted(maps.Keys(s.Brought)) {
		ids = append(ids, string(job))
	}
	return Part(ids...), s.Applied[len(s.Applied)-1].Of, true
}

// ownDemands is what the run's work had to pass, less the project's commands and what it carried itself.
func ownDemands(s *runstate.State, work Extent) journal.Carried {
	facts := factsOf(s)
	facts.Project, facts.Carried = roster.Gates{}, nil
	list := Due(facts, work, AnyFiles)
	carried := journal.Carried{Run: s.Start.Run}
	for _, command := range list.Commands {
		wasLeftOut := command.Rule == Guess && (s.Result == nil || !slices.Contains(s.Result.Gates, command.Run))
		if !wasLeftOut {
			carried.Commands = append(carried.Commands, command.Run)
		}
	}
	for _, script := range slices.Concat(list.Scripts, list.Tolerated) {
		carried.Findings = append(carried.Findings, script.Finding)
	}
	return carried
}

// stillCarried leaves out each run whose work was in the user's files when this one began, and is not in those
// that the subject is laid on. The user has undone it since, or the subject is a commit and they never committed it.
func (c *Checker) stillCarried(ctx context.Context, subject Subject, carried []journal.Carried) ([]journal.Carried, error) {
	if len(carried) == 0 || subject.Onto.Commit == "" || subject.Onto.Tree == c.start.Files().Tree {
		return carried, nil
	}
	var still []journal.Carried
	for _, earlier := range carried {
		gone, err := c.lacks(ctx, subject.Onto, earlier)
		if err == nil && gone && !earlier.Brought {
			gone, err = c.lacks(ctx, subject.Files, earlier)
		}
		if err != nil {
			return nil, err
		}
		if !gone || earlier.Brought {
			still = append(still, earlier)
		}
	}
	return still, nil
}
