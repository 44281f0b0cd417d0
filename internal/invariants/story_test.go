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
	Sequel   plan // of every run but the first, if it has subtasks
	Gates    gates
	Reworks  int    // rules.max_rework_cycles
	Parallel bool   // subtasks run side by side, so the order of their calls is open
	NoLinter bool   // the tool "lint" is missing until the person installs it
	Secret   bool   // the checkout has an untracked file that must reach no branch
	Notebook bool   // the checkout's notebook has outputs, which a clean filter strips
	Slow     bool   // the setup takes long enough that the engine works ahead
	Makefile string // the folder, such as "." or "web", with a Makefile whose test a run can find
	Hook     string // the quality in which a pre-commit hook leaves a file, or "" for no hook
	Steps    []step

	OldFailure bool // the suite's test "stale" fails from the first commit on
	Declares   bool // the Makefile has a lint target too
	Untestable bool // the project has a test that nothing runs, and each subtask changes source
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

// gates are those of the roster.
type gates struct{ Subtask, Integration []gate }

type gate struct {
	Run    string
	JUnit  string // the report that it writes
	Folder string // if set, the gate is scoped to work that touches it
}

func (g gates) all() []gate { return slices.Concat(g.Subtask, g.Integration) }

func (g gates) equal(other gates) bool {
	return slices.Equal(g.Subtask, other.Subtask) && slices.Equal(g.Integration, other.Integration)
}

func (g gates) hasSuite() bool { return slices.Contains(g.all(), suite) }

func onMerge(commands ...string) gates {
	var g gates
	for _, command := range commands {
		g.Integration = append(g.Integration, gate{Run: command})
	}
	return g
}

// suite is judged test by test.
var suite = gate{Run: "suite", JUnit: "report.local"}

var (
	noRedWork    = gates{Subtask: []gate{{Run: "forbid red"}}}
	scopedToWeb  = gates{Integration: []gate{{Run: "forbid broken", Folder: "web"}}}
	suiteOnWork  = gates{Subtask: []gate{suite}}
	suiteOnMerge = gates{Integration: []gate{suite}}
	lintedBuild  = onMerge("build dist", "lint dist")
	// The checkout has an older node_modules/built, which worktrees get a copy of.
	scannedPackages = onMerge("build node_modules", "scan broken node_modules")
)

// step is one action of the person, and the members' luck until the next.
type step struct {
	Do      []string // names of actions: the first that is possible is taken
	Target  string   // a subtask or "integration"; one that the run lacks stands for whatever is in trouble
	Variant int      // chooses among an action's forms
	Flags   []string // for a run that the action starts; --branch is given its name then
	Luck    []luck
	Leaves  string // in an example, the state that the run must be in afterwards, such as "done, applied"
}

// luck is what happens at the calls or gates of one job, such as "execute-a". See testdata/member.sh.
type luck struct {
	Job, Is string
	Once    bool
}

var subtaskIDs = []string{"a", "b", "c", "d", "e", "f"}

// sequelID is the subtask of a sequel, which no first plan has.
const sequelID = "e"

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
		Makefile: oneOf(t, "", ".", "web"),
		Hook:     oneOf(t, "", "", "ok", "red"),
		Gates: oneOf(t,
			gates{}, gates{}, gates{}, onMerge("forbid red"), noRedWork,
			scopedToWeb, onMerge("build dist"), lintedBuild, scannedPackages, suiteOnWork, suiteOnWork, suiteOnMerge,
		),
	}
	s.OldFailure = s.Gates.hasSuite() && !oneIn(t, 3)
	s.Declares = s.Makefile != "" && oneIn(t, 2)
	s.Untestable = s.Makefile == "" && len(s.Gates.all()) == 0 && oneIn(t, 2)
	size := oneOf(t, 1, 2, 2, 2, 3, 3, 4)
	switch s.Kind {
	case quick:
		size = 1
	case squads, pipeline:
		size = max(size, 2)
	}
	s.Plan = drawPlan(t, subtaskIDs[:size])
	if s.Kind == planned && oneIn(t, 2) {
		s.Sequel = plan{Subtasks: []subtask{{ID: sequelID, Tool: "check"}}}
	}
	draw := oneOf(t, drawStep, drawCalmStep)
	steps := rapid.Custom(func(t *rapid.T) step { return draw(t, subtaskIDs[:size]) })
	// Rapid favours short slices, and six together are seldom short.
	for range 6 {
		s.Steps = append(s.Steps, rapid.SliceOfN(steps, 1, 3).Draw(t, "steps")...)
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
		Flags: nonEmpty(
			oneOf(t, "", "", "", "--no-apply", "--no-apply", "--commit", "--branch"),
			oneOf(t, "", "", "", "--strict"),
			oneOf(t, "", "", "", "", "--test=forbid sloppy"),
		),
	}
	for range 6 {
		s.Do = append(s.Do, oneOf(t, weighted...))
	}
	for range oneOf(t, 0, 1, 1, 2, 2) {
		s.Luck = append(s.Luck, drawLuck(t, oneOf(t, ids...))...)
	}
	if oneIn(t, 2) {
		id := oneOf(t, ids...)
		job := oneOf(t,
			"execute-"+id, "execute-"+id, "verify-"+id, "gate-"+id, "decide-"+id,
			"plan", "reconcile", "gate-broken", "review", "review", "inspect", "verify-_apply",
		)
		s.Luck = append(s.Luck, hold(job))
	}
	return s
}

// afterSuccess are the actions by which work leaves a run, and those that get in its way. Some are repeated,
// so that they are drawn more often.
var afterSuccess = []string{
	"run", "run --after", "run --after", "queue", "queue", "queue", "let go", "let go", "let go", "review --fix",
	"apply", "apply earlier", "apply --commit", "apply --reconcile", "apply --reconcile", "apply --branch", "pr", "pr",
	"undo", "forget", "forget earlier", "resume", "resume earlier", "stop", "install lint",
	"change gates", "edit", "edit", "commit", "restore", "switch", "switch", "reset", "merge",
	"add failure", "add failure", "mend failure", "mend failure",
}

// drawCalmStep is for the stories in which most runs pass, and so reach the ways out. The flaws in it are those that
// only some gates mind.
func drawCalmStep(t *rapid.T, ids []string) step {
	s := drawStep(t, ids)
	for i := range s.Do {
		s.Do[i] = oneOf(t, afterSuccess...)
	}
	s.Do[0] = oneOf(t, "queue", "let go", s.Do[0]) // These two are possible only while a run is held.
	execute := "execute-" + oneOf(t, ids...)
	s.Luck = oneOf(t,
		nil, nil, nil, s.Luck, []luck{once(execute, "sloppy")}, []luck{once(execute, "broken")},
		[]luck{once(execute, oneOf(t, "stale", "stale", "untidy", "mend"))},
		[]luck{once("execute-"+sequelID, "spoil"), once("reconcile-_apply", "spoil")},
	)
	if oneIn(t, 2) {
		s.Luck = append(s.Luck, hold(oneOf(t, "verify-a", "verify-a", "review", "inspect", "verify-_apply")))
	}
	return s
}

func drawLuck(t *rapid.T, id string) []luck {
	execute, verify := "execute-"+id, "verify-"+id
	if oneIn(t, 4) { // These mean something only together.
		return oneOf(t,
			[]luck{once(execute, "buggy"), always(verify, "prove")},
			[]luck{once(execute, "buggy"), always(verify, "prove"), always("execute-b", "buggy")},
			[]luck{always(execute, "buggy"), always("review", "prove")},
			[]luck{oneOf(t, once, always)(execute, "buggy"), always(verify, "excuse")},
			[]luck{once(execute, "buggy"), once(verify, "try"), always(verify, "prove")},
			[]luck{always(execute, "buggy"), once(verify, "minor"), always(verify, "prove")},
		)
	}
	l := oneOf(t,
		always(execute, "red"), always(execute, "red"), always(verify, "fail"), always(verify, "fail"),
		always(execute, "sloppy"), always(execute, "sloppy"), always(execute, "broken"), always(execute, "hidden"),
		always(execute, "crash"), always(verify, "crash"), always("review", "crash"), always("review", "fail"),
		always("reconcile", "red"), always("decide-"+id, "accept"), always("decide-"+id, "takeover"),
		always(verify, "minor"), always("review", "minor"), always(execute, "buggy"),
		always(execute, "stale"), always(execute, "untidy"),
		once(verify, "try"), once("review", "try"), once("inspect", "try"), once("verify-_apply", "try"),
		always(execute, "leak"), once(execute, "leak"), always("reconcile", "leak"), always("reconcile-_apply", "leak"),
		always("reconcile-_apply", "spoil"), always("execute-"+sequelID, "spoil"),
	)
	l.Once = oneIn(t, 4) || l.Is == "try" // A judge who only ever experiments makes a story long, and tells nothing.
	return []luck{l}
}

func always(job, is string) luck { return luck{Job: job, Is: is} }

func once(job, is string) luck { return luck{Job: job, Is: is, Once: true} }

// hold blocks the job's next call or gate, so that the person's next actions meet a live run.
func hold(job string) luck { return once(job, "hold") }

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
