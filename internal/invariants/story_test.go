package invariants

import (
	"slices"

	"pgregory.net/rapid"
)

// story is all that decides what happens in one test. It is drawn whole, before anything runs.
type story struct {
	Kind     runKind
	Hosted   bool // the test plays the host session
	Plan     plan
	Gates    gates
	Reworks  int  // rules.max_rework_cycles
	Parallel bool // subtasks run side by side, so the order of their calls is open
	NoLinter bool // the tool "lint" is missing until the person installs it
	Secret   bool // the checkout has an untracked file that must reach no branch
	Notebook bool // the checkout's notebook has outputs, which a clean filter strips
	Slow     bool // the setup takes long enough that the engine works ahead
	Steps    []step
}

type runKind string

const (
	planned  runKind = "planned"
	squads   runKind = "squads"
	quick    runKind = "quick"
	pipeline runKind = "pipeline"
)

type plan struct {
	Subtasks    []subtask
	Integration string // the plan's integration_test
}

type subtask struct {
	ID       string
	After    []string
	Tool     string // the program of its test, such as "check" or "lint"
	Also     string // a file that it writes besides its own, in which it may conflict
	Revision int    // a replan that changes the goal counts it up
}

func (s subtask) test() string { return s.Tool + " " + s.ID }

// gates are those of the roster. An empty command is no gate.
type gates struct{ Subtask, Integration string }

// step is one action of the person, and the members' luck until the next.
type step struct {
	Do      []string // names of actions: the first that is possible is taken
	Target  string   // a subtask or "integration"; one that the run lacks stands for whatever is in trouble
	Variant int      // chooses among an action's forms
	Luck    []luck
}

// luck is what happens at the calls or gates of one job, such as "execute-a". See testdata/member.sh.
type luck struct {
	Job, Is string
	Once    bool
}

var subtaskIDs = []string{"a", "b", "c", "d", "e", "f"}

var stories = rapid.Custom(func(t *rapid.T) story {
	s := story{
		Kind:     oneOf(t, planned, planned, planned, planned, squads, squads, quick, pipeline),
		Hosted:   oneIn(t, 5),
		Reworks:  oneOf(t, 0, 1, 1),
		Parallel: oneIn(t, 3),
		NoLinter: oneIn(t, 2),
		Secret:   oneIn(t, 3),
		Notebook: oneIn(t, 4),
		Slow:     oneIn(t, 3),
		Gates:    oneOf(t, gates{}, gates{}, gates{Integration: "forbid red"}, gates{Subtask: "forbid red"}),
	}
	size := oneOf(t, 1, 2, 2, 2, 3, 3, 4)
	switch s.Kind {
	case quick:
		size = 1
	case squads, pipeline:
		size = max(size, 2)
	}
	s.Plan = drawPlan(t, subtaskIDs[:size])
	steps := rapid.Custom(func(t *rapid.T) step { return drawStep(t, subtaskIDs[:size]) })
	// Rapid favours short slices, and six together are seldom short.
	for range 6 {
		s.Steps = append(s.Steps, rapid.SliceOfN(steps, 0, 4).Draw(t, "steps")...)
	}
	return s
})

func drawPlan(t *rapid.T, ids []string) plan {
	p := plan{Integration: oneOf(t, "", "", "forbid broken", "forbid broken", "check mend")}
	for i, id := range ids {
		s := subtask{
			ID:   id,
			Tool: oneOf(t, "check", "check", "check", "lint"),
			Also: oneOf(t, "", "", "", sharedFile, sharedFile, notebookFile),
		}
		for _, earlier := range ids[:i] {
			if oneIn(t, 2) {
				s.After = append(s.After, earlier)
			}
		}
		p.Subtasks = append(p.Subtasks, s)
	}
	return p
}

func drawStep(t *rapid.T, ids []string) step {
	var weighted []string
	for _, a := range actions {
		weighted = append(weighted, slices.Repeat([]string{a.name}, a.weight)...)
	}
	s := step{
		Target:  oneOf(t, append([]string{"", "", "", "integration", "_run"}, ids...)...),
		Variant: number(t, 12),
	}
	for range 6 {
		s.Do = append(s.Do, oneOf(t, weighted...))
	}
	for range oneOf(t, 0, 1, 1, 2, 2) {
		s.Luck = append(s.Luck, drawLuck(t, oneOf(t, ids...)))
	}
	if oneIn(t, 2) {
		id := oneOf(t, ids...)
		job := oneOf(t,
			"execute-"+id, "execute-"+id, "verify-"+id, "gate-"+id, "decide-"+id,
			"plan", "reconcile", "gate-broken", "review", "review",
		)
		s.Luck = append(s.Luck, hold(job))
	}
	return s
}

func drawLuck(t *rapid.T, id string) luck {
	execute, verify := "execute-"+id, "verify-"+id
	l := oneOf(t,
		always(execute, "red"), always(execute, "red"), always(verify, "fail"), always(verify, "fail"),
		always(execute, "sloppy"), always(execute, "sloppy"), always(execute, "broken"), always(execute, "hidden"),
		always(execute, "crash"), always(verify, "crash"), always("review", "crash"), always("review", "fail"),
		always("reconcile", "red"), always("decide-"+id, "accept"), always("decide-"+id, "takeover"),
	)
	l.Once = oneIn(t, 4)
	return l
}

func always(job, is string) luck { return luck{Job: job, Is: is} }

// hold blocks the job's next call or gate, so that the person's next actions meet a live run.
func hold(job string) luck { return luck{Job: job, Is: "hold", Once: true} }

// number draws evenly from 0 to n-1. Rapid's own integers favour the ends of their range.
func number(t *rapid.T, n int) int {
	const bits = 10
	fraction := 0
	for range bits {
		fraction *= 2
		if rapid.Bool().Draw(t, "bit") {
			fraction++
		}
	}
	return fraction * n >> bits
}

func oneOf[T any](t *rapid.T, values ...T) T { return values[number(t, len(values))] }

func oneIn(t *rapid.T, n int) bool { return number(t, n) == n-1 }
