package check

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/runstate"
)

// Probe is a tree that nobody wrote, made of the work to see what its tests prove. It can never be delivered.
type Probe struct {
	Files     git.Snapshot
	ExpectRed bool     // it is meant to fail, so a failure is neither tried again nor explained
	Only      []string // the test files that it is about; with none, every test is run
}

// Probe runs the subject's commands on the probe's files, with the packages that the subject has installed.
// It leaves out the linters, which would fail on such files whatever the tests prove.
func (c *Checker) Probe(ctx context.Context, subject Subject, probe Probe) (*journal.Gate, error) {
	o, _, err := c.orderFor(ctx, subject)
	if err != nil {
		return nil, err
	}
	work := o.place
	o.commands = slices.DeleteFunc(o.commands, func(command Command) bool { return command.IsCheck })
	o.needsTests, o.narrowed = false, c.narrow(ctx, o.commands, probe)
	o.purpose, o.via, o.prepared, o.leaks = ofMixture, nil, nil, nil
	if probe.ExpectRed {
		o.purpose = ofBrokenOne
	}
	o.place.Files, o.place.Probe, o.place.ExpectRed = probe.Files, true, probe.ExpectRed
	start, err := c.startingPlace(ctx, o.job, o.base)
	if err != nil {
		return nil, err
	}
	o.via = []workspace.Place{start}
	manifests, err := c.trees.Project.ChangedManifests(ctx, o.base, work.Files)
	if len(manifests) > 0 {
		o.via = append(o.via, work)
	}
	if err == nil {
		o.key, err = c.keyOf(o)
	}
	if err != nil {
		return nil, err
	}
	return c.outcomeOf(ctx, o)
}

// narrow returns, for those of the commands that can run only the probe's test files, what does that.
func (c *Checker) narrow(ctx context.Context, commands []Command, probe Probe) map[string]string {
	narrowed := map[string]string{}
	for _, command := range commands {
		only, can := toolchain.Narrow(command.Run, probe.Only, func(path string) string {
			data, _ := c.repo.ReadFile(ctx, probe.Files.Commit, path) // without it the command stays whole
			return string(data)
		})
		if can && len(probe.Only) > 0 {
			narrowed[command.Run] = only
		}
	}
	return narrowed
}

// Lost is the tests of one command that passed on the base, and are now missing or skipped.
type Lost struct {
	Command string
	Names   []string // nil when the runner names only its failures
	Count   int
}

// LostTests compares the gate with what is known of the base. It runs nothing.
func (c *Checker) LostTests(gate *journal.Gate) (lost []Lost) {
	before := engine.Look(c.log, func(s *runstate.State) []journal.Check {
		checks := slices.Clone(s.Job(journal.Baseline).LastGate().Checks)
		for _, found := range s.Found {
			if found.Trial != nil {
				checks = append(checks, *found.Trial)
			}
		}
		return checks
	})
	for _, now := range gate.Checks {
		i := slices.IndexFunc(before, func(check journal.Check) bool { return check.Command == now.Command })
		if i < 0 {
			continue
		}
		if names, count := lostTests(c.trees.ReportOf(before[i]), c.trees.ReportOf(now)); count > 0 {
			lost = append(lost, Lost{now.Command, names, count})
		}
	}
	return lost
}
