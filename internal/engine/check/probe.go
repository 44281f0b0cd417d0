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

// Probe is an altered version of the work, such as its new tests on the old code. The gates are run on it to see
// what those tests prove. It can never be delivered.
type Probe struct {
	Files git.Snapshot
	// ExpectRed says that the probe is meant to fail, so a failure is neither retried nor diagnosed.
	ExpectRed bool
	// Only lists the test files to run. If it is empty, every test is run.
	Only []string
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

// narrow maps each command that can be limited to the test files in probe.Only to its limited version.
func (c *Checker) narrow(ctx context.Context, commands []Command, probe Probe) map[string]string {
	narrowed := map[string]string{}
	for _, command := range commands {
		only, can := toolchain.Narrow(command.Run, probe.Only, func(path string) string {
			// If a file cannot be read, the command is not limited, and runs all its tests.
			data, _ := c.repo.ReadFile(ctx, probe.Files.Commit, path)
			return string(data)
		})
		if can && len(probe.Only) > 0 {
			narrowed[command.Run] = only
		}
	}
	return narrowed
}

// Lost describes the tests of one command that passed on the base, and are missing or skipped with the work.
type Lost struct {
	Command string
	// Names is nil if the test runner names only the tests that fail. Then only Count is known.
	Names []string
	Count int
}

// LostTests returns the tests that passed on the base, but are missing or skipped in the gate. It uses only results
// that are on record, and runs nothing.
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
