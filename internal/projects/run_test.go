package projects

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// brokenTest is what the existing test of every project says when it fails.
const brokenTest = "wrong sum"

// attempt is one run, whose executor makes a change and whose verifier passes whatever it sees.
type attempt struct {
	name   string
	change string   // a folder of the archives; the attempt is made on each kind that has it
	flags  []string // of team run
	online bool     // the registry answers during the run
	init   bool     // team init is run first
	only   string   // if set, the one kind that it is made on
	short  string   // the same, under -short
	lands  bool
	says   string // a text in the run's output
	shows  string // if it does not land, a text in a gate's output; brokenTest unless set
}

var attempts = []attempt{
	{name: "correct", change: "correct", lands: true},
	{name: "broken", change: "broken", short: "go", says: "[double] gate red"},
	{name: "broken_quick", change: "broken", flags: []string{"--quick"}, says: "[task] gate red"},
	{name: "broken_after_init", change: "broken", init: true, online: true, only: "pip", says: "[double] gate red"},
	{name: "new_dependency", change: "dependent", online: true, lands: true, says: "to install what it needs, run: pip install -e"},
	{name: "new_in_group", change: "grouped", flags: []string{"--quick"}, online: true, lands: true},
	{name: "unused_import", change: "unused", flags: []string{"--quick"}, says: "ruff check", shows: "F401"},
	{name: "unformatted", change: "unformatted", flags: []string{"--quick"}, says: "gofmt -l", shows: "untidy.go"},
}

func TestFirstRun(t *testing.T) {
	testkit.Exhaustive(t)
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			// One setup serves all attempts, since each is checked to leave it as it was.
			p := setUp(t, k)
			for _, a := range attempts {
				if p.changes[a.change] != nil && a.isMadeOn(k) {
					t.Run(a.name, func(t *testing.T) { a.check(t, p) })
				}
			}
		})
	}
}

func (a attempt) isMadeOn(k kind) bool {
	if testing.Short() && a.short != "" {
		return a.short == k.name
	}
	return a.only == "" || a.only == k.name
}

func (a attempt) check(t *testing.T, p *project) {
	p.shell(t, "git checkout -q . && git clean -fdq")
	p.registry.online.Store(a.online)
	members := newTeam(t, p.test, p.changes[a.change])
	if a.init {
		p.shell(t, "echo .team >>.git/info/exclude; env "+strings.Join(members.env(), " ")+" '"+testkit.Binary(t, "team")+"' init")
		defer p.shell(t, "rm -r .team")
	}
	before := p.snapshot(t)

	args := slices.Concat([]string{"run"}, a.flags, []string{"add a function that doubles, with a test"})
	run := p.command(t, testkit.Binary(t, "team"), args...)
	run.Env = append(run.Env, members.env()...)
	output, _ := run.CombinedOutput() // the exit code is checked below
	gates := members.gateLogs(t)
	t.Logf("team run:\n%s\n%s", output, gates)

	wantCode, delivered := 1, files{}
	if a.lands {
		wantCode, delivered = 0, p.changes[a.change]
	}
	if run.ProcessState.ExitCode() != wantCode {
		t.Errorf("team run: %v, want exit code %d", run.ProcessState, wantCode)
	}
	if !strings.Contains(string(output), a.says) {
		t.Errorf("team run does not say %q", a.says)
	}
	// A gate that is red for want of a dependency would refuse a broken change too.
	failure := cmp.Or(a.shows, brokenTest)
	if !a.lands && !strings.Contains(gates, failure) {
		t.Errorf("no gate shows %q", failure)
	}
	if got, want := p.status(t), slices.Sorted(maps.Keys(delivered)); !slices.Equal(got, want) {
		t.Errorf("git status names %q, want %q", got, want)
	}
	if paths := differences(before.with(p.dir, delivered), p.snapshot(t)); len(paths) > 0 {
		t.Errorf("%d of the owner's files are not as they should be: %q", len(paths), paths[:min(len(paths), 10)])
	}
}
