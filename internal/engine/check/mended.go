package check

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/results"
	"agent-team/internal/runstate"
)

// weighAgainst decides who is to blame for the failure of the check's nth command. before is its result on the
// files without the work. If the failure would be excused in a tree that is to be delivered, it is also compared
// with earlier versions of the files, since a test that was fixed in one of them must not fail again.
func (c *Checker) weighAgainst(
	ctx context.Context, o order, n int, before journal.Check, e evidence,
) (weighing, error) {
	e.before, e.redBefore = c.trees.ReportOf(before), wasRed(before)
	w := weigh(e)
	if !o.delivers || w.blame == theWork && len(w.old) == 0 {
		return w, nil
	}
	first, err := c.onFiles(ctx, o, n, c.usersFiles())
	if err != nil {
		return w, err
	}
	if len(w.old) > 0 {
		e.mended, err = c.mended(ctx, o, n, first)
		if err == nil {
			e.broken, err = c.broken(ctx, o, n, first, w.old)
		}
		w = weigh(e)
	}
	// The command passed when the run began, and the user's edits have broken it since. That could hide any failure
	// that the work causes, so it is not excused.
	if w.blame == cannotTell && !wasRed(first) {
		w.blame = theWork
	}
	return w, err
}

func wasRed(c journal.Check) bool { return c.Exit != 0 && c.Colour != journal.CannotRun || c.TimedOut }

func (c *Checker) onFiles(ctx context.Context, o order, n int, files git.Snapshot) (journal.Check, error) {
	o.innocent = files
	return c.onInnocent(ctx, o, n)
}

// mended lists the tests of the check's nth command that used to fail, and that an earlier run, one of this run's
// subtasks or its work as a whole has made pass. first is the command's result on the files that the user had when the
// run began.
func (c *Checker) mended(ctx context.Context, o order, n int, first journal.Check) ([]string, error) {
	untouched, err := c.onFiles(ctx, o, n, c.trees.Project.Untouched())
	if err != nil {
		return nil, err
	}
	base := c.trees.ReportOf(untouched)
	names := turnedGreen(c.trees.ReportOf(first), base)
	checks := engine.Look(c.log, func(s *runstate.State) (checks []journal.Check) {
		for _, id := range o.holds {
			checks = append(checks, s.Job(journal.JobID(id)).LastGate().Checks...)
		}
		return append(checks, s.ChecksOn(o.unmerged.Tree)...)
	})
	for _, check := range checks {
		if check.Command == o.commands[n].Run && check.Flaked == nil {
			names = append(names, turnedGreen(base, c.trees.ReportOf(check))...)
		}
	}
	return names, nil
}

// broken lists those of the old failures that the run's work causes by itself. The files that the work is merged with
// then have them only because they hold that work already, as a branch that it was committed on does, or by chance.
func (c *Checker) broken(ctx context.Context, o order, n int, first journal.Check, old []string) ([]string, error) {
	atFirst := c.trees.ReportOf(first)
	since := slices.DeleteFunc(slices.Clone(old), func(name string) bool {
		return !isFinished(atFirst) || statusIn(atFirst, name) == results.Failed
	})
	if len(since) == 0 || o.unmerged.Commit == "" {
		return nil, nil
	}
	check, err := c.onFiles(ctx, o, n, o.unmerged)
	alone := c.trees.ReportOf(check)
	return slices.DeleteFunc(since, func(name string) bool { return statusIn(alone, name) != results.Failed }), err
}

func turnedGreen(before, after *results.Report) (names []string) {
	for _, test := range failuresOf(before) {
		if passesIn(after, test.Name) {
			names = append(names, test.Name)
		}
	}
	return names
}

func (c *Checker) subtasksIn(work Extent) []string {
	return engine.Look(c.log, func(s *runstate.State) (ids []string) {
		if p := s.Adopted(); p != nil {
			for _, subtask := range p.Subtasks {
				ids = append(ids, subtask.ID)
			}
		}
		return slices.DeleteFunc(ids, func(id string) bool { return !work.holds(id) })
	})
}
