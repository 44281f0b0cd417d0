package invariants

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"agent-team/internal/testkit"
)

func (m *model) startRun(s step) { m.launch(m.newRun(s, nil)) }

func (m *model) followUp(s step) { m.launch(m.newRun(s, m.run())) }

// addRun notes a run for which the person is about to give the command.
func (m *model) addRun(kind runKind, after *run) *run {
	r := &run{
		kind: kind, after: after, plan: m.story.Plan, gates: m.gates, homes: []home{m.here()},
		fixes: map[string]fix{}, delivered: map[string]*overwrite{},
	}
	if len(m.ids) > 0 {
		r.disturbed = after == nil || after.disturbed || after != m.runs[len(m.runs)-1]
		if kind == planned && len(m.story.Sequel.Subtasks) > 0 {
			r.plan = m.story.Sequel
		}
	}
	m.runs = append(m.runs, r)
	return r
}

func (m *model) here() home {
	return home{m.currentBranch(), strings.TrimSpace(m.git("rev-parse", "HEAD"))}
}

// newRun returns the run and the arguments that start it. after may be nil.
func (m *model) newRun(s step, after *run) (*run, []string) {
	r := m.addRun(m.story.Kind, after)
	for _, flag := range s.Flags {
		switch {
		case flag == "--branch":
			r.flags = append(r.flags, flag, m.newBranchName())
		case flag != "--strict" || r.kind != pipeline:
			r.flags = append(r.flags, flag)
		}
	}
	r.flags = append(r.flags, map[runKind][]string{
		squads:   {"--squad", "api", "--squad", "web"},
		quick:    {"--quick"},
		pipeline: {"--pipeline", "programming"},
	}[r.kind]...)
	if after != nil {
		r.flags = append(r.flags, "--after", after.id)
	}
	if m.story.Hosted {
		r.flags = append(r.flags, "--session")
	}
	return r, slices.Concat([]string{"run"}, r.flags, []string{"write"})
}

func (m *model) launch(r *run, args []string) {
	m.give(r, args...)
	if !m.identify(r) {
		m.drop(r)
	}
}

// identify gives the run the id that is new in the list of runs, and reports whether there is one.
func (m *model) identify(r *run) bool {
	var list []status
	m.teamJSON(&list, "runs")
	for _, s := range list {
		if slices.Contains(m.ids, s.Run) {
			continue
		}
		m.ids = append(m.ids, s.Run)
		if r.id == "" || s.Kind != "review" {
			r.id = s.Run
		}
	}
	return r.id != ""
}

func (m *model) drop(r *run) {
	r.gone = true
	m.runs = slices.DeleteFunc(m.runs, func(other *run) bool { return other == r })
}

// The test plays the host session for one run at a time, so a hosted story has neither reviews nor queues.
func canReview(m *model) bool { return !m.story.Hosted && isOver(m) && isDirty(m) }

func canQueue(m *model) bool {
	isLatest := m.run() == m.runs[len(m.runs)-1]
	return !m.story.Hosted && isLive(m) && isLatest && m.run().status.Kind != "review"
}

// reviewAndFix stands for both the review and the quick run that it starts.
func (m *model) reviewAndFix(s step) {
	r := m.addRun(quick, nil)
	r.reviewed = fmt.Sprint(m.here().commit, m.git("--no-optional-locks", "status", "--porcelain"), readFiles(m.project))
	if slices.Contains(s.Flags, "--strict") {
		r.flags = []string{"--strict"}
	}
	m.launch(r, append([]string{"review", "--fix", "--reviewers", "1"}, r.flags...))
}

// queue starts a run behind the one that is held. The person goes on steering that one.
func (m *model) queue(s step) {
	r, args := m.newRun(s, m.run())
	m.note("$ team %s &", strings.Join(args, " "))
	p := m.start(m.project, append([]string{m.binary}, args...)...)
	testkit.WaitFor(m.t, "the run to be queued", func() bool { return p.hasEnded() || m.identify(r) })
	if r.id == "" && !m.identify(r) {
		m.note("exit %d: %s", p.outcome.code, p.outcome.stderr)
		m.drop(r)
		return
	}
	m.queued = p
	m.write("luck/queue/arrived", "")
	m.write("luck/queue/"+r.id, "") // see await_turn in testdata/luck.sh
}

// advanceQueue waits, once the run ahead is over, until the queued one has ended or is held at its first call or gate.
func (m *model) advanceQueue() {
	if m.queued == nil || m.engine != nil {
		return
	}
	r, p, arrived := m.runs[len(m.runs)-1], m.queued, m.path("luck/queue/arrived")
	m.queued = nil
	testkit.WaitFor(m.t, "the queued run to end or begin", func() bool { return p.hasEnded() || read(arrived) != "" })
	if p.hasEnded() {
		m.note("the queued run exits %d", p.outcome.code)
		m.unpark(r)
		return
	}
	m.note("the queued run begins, and is held")
	m.driven, m.engine, m.engineSince = r, p, m.actions
	m.writePlan(r.plan)
	m.must(os.Rename(arrived, m.path("luck", "held")))
}

func (m *model) unpark(r *run) {
	if r.id != "" {
		m.must(os.RemoveAll(m.path("luck/queue", r.id)))
	}
}
