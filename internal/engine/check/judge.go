package check

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// outcomeOf returns the check's outcome: from the journal, from a run that is under way, or else by running it. It
// returns a *Halt if a command is red by the machine's fault.
func (c *Checker) outcomeOf(ctx context.Context, o order) (*journal.Gate, error) {
	if len(o.leaks) > 0 {
		return c.leakGate(o)
	}
	if len(o.commands) == 0 {
		return attempt{}.gate(o), nil
	}
	if gate := c.onRecord(o); gate != nil {
		return gate, nil
	}
	return c.flights.share(ctx, request{
		key: o.key + o.rules(), seq: engine.Look(c.log, (*runstate.State).Seq),
		stands: func(began int) bool {
			return !engine.Look(c.log, func(s *runstate.State) bool { return s.SteppedInSince(began) })
		},
		run: func(ctx context.Context) (*journal.Gate, error) { return c.judge(ctx, o) },
	})
}

func (c *Checker) onRecord(o order) *journal.Gate {
	return engine.Look(c.log, func(s *runstate.State) *journal.Gate {
		for _, key := range o.keys() {
			gate := s.GateWith(key)
			if o.purpose == ofBase && len(gate.OldFailures()) > 0 && gate.Colour == journal.Green {
				// Failures on the base excuse the same ones in the work, so they are never taken from the journal,
				// but run again.
				return nil
			}
			if gate != nil {
				return gate
			}
		}
		return nil
	})
}

// judge runs the check's commands. Before it lets the gate be red, it rules out other causes than the work: chance,
// other gates, outdated packages and faults of the machine.
func (c *Checker) judge(ctx context.Context, o order) (*journal.Gate, error) {
	a, err := c.withRetries(ctx, o, manner{})
	// The first attempt left each command's edits to tracked files in place, since a later command may check them.
	// The delivered files will not have those edits, so the commands must also pass with the edits undone.
	if err == nil && a.edited && o.purpose == ofWork && a.gate(o).Colour != journal.Red {
		a, err = c.withRetries(ctx, o, manner{putBack: true})
	}
	if err == nil {
		a, err = c.withInstall(ctx, o, a)
	}
	if err == nil && o.purpose != ofBrokenOne {
		err = c.blameMachine(ctx, o, a)
	}
	if err != nil {
		return nil, err
	}
	gate := a.gate(o)
	// Once applied, this work may be a later run's base, so its results are stored for that run. But that run will
	// use a copy of the user's installed packages, so results that were obtained with a fresh install are not
	// stored.
	usedOwners := len(o.place.Setup.Commands) == 0 || len(a.copied) > 0
	mayBeBase := gate.Colour == journal.Green && o.purpose == ofWork && len(o.via) == 0 && usedOwners
	for _, r := range a.results {
		if (o.purpose == ofBase || mayBeBase) && c.isProjects(r.Command) {
			c.rememberTrial(o.place, r.Check, a.copied)
		}
	}
	return gate, c.sayLeftOut(o, a)
}

func (c *Checker) isProjects(command string) bool {
	return isProjects(Facts{Project: c.trees.Project.Commands().Gates}, command)
}

func (c *Checker) sayLeftOut(o order, a attempt) error {
	for n, r := range a.results {
		if !r.isLeftOut() || o.commands[n].IsCheck {
			continue
		}
		const text = "the squad's bundled acceptance command cannot run here, or was red before, so it is left out"
		return c.log.AppendOnce(journal.Event{Type: journal.Warned, Key: "guess-left-out", Text: text})
	}
	return nil
}

// withRetries runs the commands again from the first while a failure may have another cause than the files: a gate
// that ran at the same time, an executor that holds a port, or chance. A command that then passes is marked as
// flaky.
func (c *Checker) withRetries(ctx context.Context, o order, how manner) (attempt, error) {
	firstRed, retries := map[string]journal.Check{}, map[string]int{}
	how.earlier = firstRed
	// crowded is the command that failed while other gates or executors were running, and is being retried alone.
	var crowded *journal.Check
	for {
		a, err := c.attempt(ctx, o, how)
		if err != nil {
			return a, err
		}
		for i, r := range a.results {
			if red, was := firstRed[r.Command]; was && r.Colour == journal.Green && r.passesMore(red) {
				a.results[i].Flaked = &red
			}
		}
		if crowded != nil && a.of(crowded.Command).Flaked != nil {
			if err := c.trees.TakeTurnsAfter(*crowded); err != nil {
				return a, err
			}
		}
		red, failed := a.trouble(o)
		if !failed || red.Setup {
			return a, nil
		}
		// The comparison with the base has just shown that the copy of the user's packages is out of date. The next
		// attempt runs the real install.
		if slices.ContainsFunc(a.copied, c.trees.Project.MustInstall) {
			continue
		}
		portTaken := c.trees.PortWasTaken(red.Check)
		switch {
		case !how.alone && (portTaken || red.Gate && o.purpose != ofBrokenOne):
			how.alone, crowded = true, &red.Check
			// Running the command alone also counts as one of its retries.
			retries[red.Command]++
		case portTaken && red.Worker != nil:
			if err := c.awaitWorker(ctx, o.job, red.Worker); err != nil {
				return a, err
			}
		case retries[red.Command] < c.team.Rules.GateRetries && o.purpose != ofBrokenOne && red.mayBeChance():
			retries[red.Command]++
			crowded = nil
		default:
			return a, nil
		}
		if _, was := firstRed[red.Command]; !was {
			red.Colour = journal.Red
			firstRed[red.Command] = red.Check
		}
	}
}

// mayBeChance reports whether the command is red in a way that could be flaky, so that a retry is worth its time.
func (r result) mayBeChance() bool {
	return r.Colour == journal.Red && !r.added && !r.TimedOut && r.Exit != 0 && !isNotFound(r.Check)
}

// passesMore reports whether r, which counts as green, has fewer failures than an earlier run of the same command.
func (r result) passesMore(earlier journal.Check) bool {
	if r.Exit == 0 || earlier.Tests == nil || earlier.Tests.Unfinished != "" {
		return true
	}
	return len(earlier.Tests.New) > 0 || r.Tests.Failed < earlier.Tests.Failed
}

func (c *Checker) awaitWorker(ctx context.Context, job journal.JobID, ended <-chan struct{}) error {
	const waiting = "the gate's port is taken: waiting for a worker, which may be holding it"
	if err := c.log.Say(journal.Noted, job, waiting); err != nil {
		return err
	}
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// withInstall retries a failed check of the base with the real package installs, if it used a copy of the user's
// packages instead. That copy may be out of date, or the install may do more than add packages. If the retry helps,
// the rest of the run installs too. A test that merely fails does not cause this retry, because a command whose
// tests run to their end counts as green on the base.
func (c *Checker) withInstall(ctx context.Context, o order, first attempt) (attempt, error) {
	i := slices.IndexFunc(first.results, func(r result) bool { return r.Colour != journal.Green })
	isUntouched := o.place.Files.Tree == c.trees.Project.Untouched().Tree && !o.isProbe()
	if i < 0 || !isUntouched || len(first.copied) == 0 || first.results[i].TimedOut {
		return first, nil
	}
	failed := first.results[i].Check
	again, err := c.attempt(ctx, o, manner{install: true})
	if err != nil || again.of(failed.Command).Colour != journal.Green {
		return first, err
	}
	return again, c.trees.Project.RefuseCopies(first.copied, failed)
}
