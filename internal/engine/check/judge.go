package check

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// outcomeOf returns the order's gate: from the journal, from whoever is running it already, or else by running it.
// A red command that the machine is to blame for gives a *Halt.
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
				return nil // An excuse is always confirmed afresh.
			}
			if gate != nil {
				return gate
			}
		}
		return nil
	})
}

// judge runs the order's list, and lets it be red only when nothing but the work is to blame.
func (c *Checker) judge(ctx context.Context, o order) (*journal.Gate, error) {
	a, err := c.withRetries(ctx, o, manner{})
	// A command may check what an earlier one did to the files, and so they were left. But what is delivered
	// has none of those edits, so the list must also pass without them.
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
	// The work may be a later run's base. That run starts from the owner's packages, of which an install says nothing.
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

// withRetries begins the list again while something other than the files may have made a command red:
// other gates, a worker that holds its port, or chance. A command that passes in the end is marked as flaky.
func (c *Checker) withRetries(ctx context.Context, o order, how manner) (attempt, error) {
	firstRed, retries := map[string]journal.Check{}, map[string]int{}
	how.earlier = firstRed
	var crowded *journal.Check // the command that was red in company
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
		if slices.ContainsFunc(a.copied, c.trees.Project.MustInstall) { // the base has just shown the copy to be out of date
			continue
		}
		portTaken := c.trees.PortWasTaken(red.Check)
		switch {
		case !how.alone && (portTaken || red.Gate && o.purpose != ofBrokenOne):
			how.alone, crowded = true, &red.Check
			retries[red.Command]++ // this is its second run too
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

// mayBeChance reports whether the work is about to be blamed for a failure that a second run could take back.
func (r result) mayBeChance() bool {
	return r.Colour == journal.Red && !r.added && !r.TimedOut && r.Exit != 0 && !isNotFound(r.Check)
}

// passesMore reports whether a green result lacks some failure that an earlier run of the same command had.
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

// withInstall is for a command that fails before any change, where a copy of the owner's folder stood in for an install.
// That folder may be out of date, or the install may do more than fill it. If it helps, the whole run installs.
// A command whose tests ran to their end is green on the base, so a failed assertion never leads here.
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
