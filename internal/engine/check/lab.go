package check

import (
	"context"
	"fmt"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
)

// ScriptsPerRound is the most experiments that are run from one reply of a judge.
const ScriptsPerRound = 8

// Lab is where a judge tries out scripts, called experiments, before it gives one verdict. It has a checkout of the
// code without the work, and one with it.
type Lab struct {
	checks   *Checker
	old, new *workspace.LabCopy
	// order returns the check of the new code, which says how to set up the checkouts.
	order  func() (order, error)
	cancel context.CancelFunc
}

// LabOpener returns a Lab for a judge's experiments, whose copies are then made in the background. The Lab must be
// closed. name identifies the verdict, so that a resume finds its copies again, with the files that scripts left.
type LabOpener func(ctx context.Context, name string) *Lab

// ExperimentRounds is how many rounds of experiments a verdict may have. It is 0 where scripts cannot be run.
func (c *Checker) ExperimentRounds() int {
	if c.trees.NoRepros() != "" {
		return 0
	}
	return c.team.Rules.MaxExperiments
}

// LabFor returns the function that opens a Lab for the subject's judge, or nil if this run allows no experiments.
func (c *Checker) LabFor(subject Subject) LabOpener {
	if c.ExperimentRounds() == 0 {
		return nil
	}
	return func(ctx context.Context, name string) *Lab {
		name = engine.Digest(name, subject.Files.Tree)
		l := &Lab{checks: c}
		ctx, l.cancel = context.WithCancel(ctx)
		l.order = sync.OnceValues(func() (order, error) {
			o, _, err := c.orderFor(ctx, subject)
			return o, err
		})
		l.new = c.trees.LabCopy(ctx, name+"-new", subject.Job, func(context.Context) (workspace.Order, error) {
			o, err := l.order()
			return workspace.Order{Places: o.places()}, err
		})
		l.old = c.trees.LabCopy(ctx, name+"-old", subject.Job, func(ctx context.Context) (workspace.Order, error) {
			o, err := l.order()
			if err == nil {
				o, err = c.onOldCode(ctx, subject, o)
			}
			return workspace.Order{Places: o.places()}, err
		})
		return l
	}
}

// IsUsed reports whether scripts have run in both checkouts, and the files that they left are still there.
func (l *Lab) IsUsed() bool { return l.old.IsUsed() && l.new.IsUsed() }

// Try runs the scripts in order, on the old code and on the new at the same time. It fails only when ctx ends.
func (l *Lab) Try(ctx context.Context, scripts []string) ([]journal.Experiment, error) {
	var before []journal.Side
	var onOldCode sync.WaitGroup
	onOldCode.Go(func() { before = l.runAll(ctx, l.old, "old", scripts) })
	after := l.runAll(ctx, l.new, "new", scripts)
	onOldCode.Wait()
	experiments := make([]journal.Experiment, len(scripts))
	for i, script := range scripts {
		experiments[i] = compareSides(script, before[i], after[i])
	}
	return experiments, context.Cause(ctx)
}

func (l *Lab) runAll(ctx context.Context, in *workspace.LabCopy, version string, scripts []string) []journal.Side {
	// The error is ignored here, because in.Run has met the same one and reports it for each script.
	o, _ := l.order()
	sides := make([]journal.Side, len(scripts))
	for i, script := range scripts {
		if why := whyNotRunnable(script); why != "" {
			sides[i].Trouble = "it was not run: " + why
			continue
		}
		command := l.checks.scriptCommand(script, o.changed)
		command.Name, command.Aside = fmt.Sprintf("experiment %d, on the %s code", i+1, version), "a judge's experiment"
		sides[i] = in.Run(ctx, command)
	}
	return sides
}

// Close removes the copies. With keep, those that scripts have run in stay for a resume.
func (l *Lab) Close(keep bool) {
	l.cancel()
	l.old.Close(keep)
	l.new.Close(keep)
}
