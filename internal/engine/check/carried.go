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

// Inherit records, once, the commands and scripts that the work of earlier runs must still pass in this follow-up
// run. They are copied into this run's journal, because those runs may later be retried or forgotten.
func (c *Checker) Inherit(ctx context.Context) error {
	if _, known := c.log.Finished(inheritedKey); known || c.start.After == "" {
		return nil
	}
	chain, err := c.log.State().Chain()
	if err != nil {
		return err
	}
	// Older runs may have been forgotten. The oldest that can still be read has recorded what it inherited from
	// them.
	oldest, _ := chain[0].Finished(inheritedKey)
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

// deliverableOf returns the work of an earlier run that may have reached the user: its result or, if it has none,
// the subtasks that were applied without the others.
func deliverableOf(s *runstate.State) (work Extent, files git.Snapshot, exists bool) {
	if s.Result != nil {
		return Whole().Reconciled(s.IsReconciled()), s.Result.Snapshot, true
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

// DemandsOf returns what a tree must pass that is given the result which the earlier run has now.
func DemandsOf(earlier *runstate.State) journal.Carried {
	demands := ownDemands(earlier, Whole())
	demands.Before, demands.After, demands.Brought = earlier.Start.Base, earlier.Result.Snapshot, true
	return demands
}

// ownDemands returns the commands and scripts that the run itself added to what its work had to pass. It leaves out
// the roster's gates, and whatever the run took over from the runs that it follows.
func ownDemands(s *runstate.State, work Extent) journal.Carried {
	facts := factsOf(s)
	facts.Project, facts.Carried = roster.Gates{}, nil
	list := Due(facts, work, AnyFiles)
	carried := journal.Carried{Run: s.Start.Run, Overruled: s.Overruled(work.holds)}
	for _, command := range list.Commands {
		wasLeftOut := command.Rule == Guess && (s.Result == nil || !slices.Contains(s.Result.Gates, command.Run))
		if !wasLeftOut {
			carried.Commands = append(carried.Commands, command.Run)
		}
	}
	for _, script := range slices.Concat(list.Scripts, list.Tolerated) {
		if script.Job == journal.Applying {
			carried.OfMerge = append(carried.OfMerge, script.Finding)
		} else {
			carried.Findings = append(carried.Findings, script.Finding)
		}
	}
	return carried
}

// stillCarried drops each earlier run whose work was in the user's files when this run began, but is neither in
// subject.Onto nor in subject.Files. Its tests would fail for lack of that work. This happens when the user has
// undone the work, or when the subject is a commit and they never committed it.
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
