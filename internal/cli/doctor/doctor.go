// Package doctor says whether this machine can run a team, and how to mend what it cannot.
//
// Examine calls no model and changes nothing. Probe makes real calls to one member,
// and shows it nothing of the user's project.
package doctor

import (
	"context"
	"slices"
	"sync"

	"agent-team/internal/agent"
	"agent-team/internal/cli/install"
	"agent-team/internal/roster"
)

// Machine is what Examine looks at.
type Machine struct {
	Dir    string // where a run would start
	Env    []string
	Self   string // the running team binary
	Places install.Places

	Roster    *roster.Roster
	RosterErr error // why there is no Roster: it is broken, or not trusted
}

// exam is one examination, with the answers that several checks need.
type exam struct {
	Machine
	checker agent.Checker
}

// checks run at the same time, and are reported in this order.
var checks = []struct {
	name        string
	needsRoster bool
	run         func(exam, context.Context) []Finding
}{
	{"git", false, exam.git},
	{"path", false, exam.path},
	{"skill", false, exam.skill},
	{"permissions", false, exam.permissions},
	{"sandbox", false, exam.sandbox},
	{"roster", false, exam.roster},
	{"confinement", true, exam.confinement},
	{"member", true, exam.members},
	{"billing", true, exam.billing},
	{"vendor", true, exam.vendors},
	{"seats", true, exam.seats},
}

// Examine runs every check. When ctx has ended, the report means nothing.
func Examine(ctx context.Context, m Machine) Report {
	e := exam{Machine: m}
	if m.Roster != nil {
		e.checker = agent.NewChecker(ctx, m.Roster.Members, m.Env, m.Dir)
	}
	findings := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		if check.needsRoster && m.Roster == nil {
			continue
		}
		running.Go(func() {
			for _, f := range check.run(e, ctx) {
				f.Check = check.name
				findings[i] = append(findings[i], f)
			}
		})
	}
	running.Wait()
	return newReport(slices.Concat(findings...))
}
