package check

import (
	"fmt"
	"strings"
	"testing"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// fullFacts has one command of every source.
func fullFacts() Facts {
	return Facts{
		Project: roster.Gates{
			Subtask:     []roster.Command{{Run: "unit"}, {Run: "web", Paths: roster.Paths{"web/**"}}},
			Integration: []roster.Command{{Run: "build"}, {Run: " lint "}},
		},
		Plan: &plan.Plan{IntegrationTest: "e2e", Subtasks: []plan.Subtask{
			{ID: "a", Test: "test-a", Squad: "api"},
			{ID: "b", Test: "test-b", Squad: "ui"},
			{ID: "q", Test: "test-q", Kind: plan.Question},
		}},
		Squads:  []squad.Squad{squadWith("api", "accept-api"), squadWith("ui", "accept-ui"), squadWith("idle", "accept-idle")},
		Tests:   []string{"asked"},
		Carried: []journal.Carried{{Run: "one", Commands: []string{"test-one"}}, {Run: "two", Commands: []string{"test-two"}}},
	}
}

func squadWith(id, acceptance string) squad.Squad {
	return squad.Squad{ID: id, Squad: roster.Squad{Acceptance: acceptance}}
}

// written marks a guess with ~, an excusable command with ? and a binding one with !. A planned one has no mark.
func written(l List) string {
	var words []string
	for _, c := range l.Commands {
		words = append(words, c.Run+map[Rule]string{Excusable: "?", Guess: "~", Binding: "!"}[c.Rule])
	}
	return strings.Join(words, " ")
}

func TestDue(t *testing.T) {
	const bundled = "for d in backend server api .; do [ -f $d/go.mod ] && cd $d && exec go test ./...; done; exit 127"
	tests := []struct {
		name    string
		change  func(*Facts)
		work    Extent
		changed []string
		want    string
	}{
		{
			name: "the whole meets every source, in order", work: Whole(),
			want: "unit? build? lint? e2e test-a test-b accept-api accept-ui asked! test-one? test-two?",
		},
		{
			name: "a scoped gate keeps its place", work: Whole(), changed: []string{"web/app.js"},
			want: "unit? web? build? lint? e2e test-a test-b accept-api accept-ui asked! test-one? test-two?",
		},
		{
			name: "an earlier run that is left out takes its tests along", work: Whole("one"),
			want: "unit? build? lint? e2e test-a test-b accept-api accept-ui asked! test-two?",
		},
		{
			name:   "an earlier run's newer result brings its own tests",
			change: func(f *Facts) { *f = Facts{Carried: f.Carried} },
			work: Whole().OnBranch(
				journal.Carried{Run: "one", Commands: []string{"same"}, Brought: true},
				journal.Carried{Run: "two", Commands: []string{"newer"}, After: git.Snapshot{Tree: "t"}, Brought: true},
				journal.Carried{Run: "three", Commands: []string{"late"}, Brought: true},
			),
			want: "test-one? newer late",
		},
		{
			name: "a part lacks what needs a missing subtask", work: Part("a"),
			want: "unit? build? lint? test-a accept-api asked! test-one? test-two?",
		},
		{
			name: "a part that is all of the plan is the whole", work: Part("a", "b", "q"),
			want: "unit? build? lint? e2e test-a test-b accept-api accept-ui asked! test-one? test-two?",
		},
		{name: "a subtask", work: Subtasks("a"), changed: []string{"web/app.js"}, want: "unit? web? test-a"},
		{name: "a merge of dependencies", work: Subtasks("a", "b"), want: "unit? test-a test-b"},
		{name: "a squad's half", work: SquadHalf("ui"), want: "accept-ui"},
		{name: "no work", work: Extent{kind: noWork}, want: "unit? build? lint?"},
		{
			name: "a subtask must turn green the project's gate that it names", work: Subtasks("a"),
			change: func(f *Facts) { f.Plan.Subtasks[0].Test = "unit" }, want: "unit",
		},
		{
			name: "a scoped gate that the plan names runs on any files", work: Whole(),
			change: func(f *Facts) { *f = Facts{Project: f.Project, Plan: &plan.Plan{IntegrationTest: "web"}} },
			want:   "unit? build? lint? web?",
		},
		{
			name: "--test binds a gate of the project's", work: Whole(),
			change: func(f *Facts) { *f = Facts{Project: f.Project, Tests: []string{"lint"}} }, want: "unit? build? lint!",
		},
		{
			name: "an earlier run's command does not loosen this one's", work: Whole(),
			change: func(f *Facts) { *f = Facts{Tests: []string{"test-one"}, Carried: f.Carried} }, want: "test-one! test-two?",
		},
		{
			name: "a gate that the project lists again after a build runs again", work: Whole(),
			change: func(f *Facts) {
				*f = Facts{Project: roster.Gates{Subtask: f.Project.Subtask[:1], Integration: []roster.Command{{Run: "build"}, {Run: "unit"}}}}
			},
			want: "unit? build? unit?",
		},
		{
			name: "but not twice in a row", work: Whole(),
			change: func(f *Facts) {
				*f = Facts{Project: roster.Gates{Subtask: f.Project.Subtask[:1], Integration: []roster.Command{{Run: "unit"}, {Run: "build"}}}}
			},
			want: "unit? build?",
		},
		{
			name: "an earlier run's work that only this one brings must pass", work: Whole(),
			change: func(f *Facts) {
				f.Carried[1].Brought = true
				*f = Facts{Carried: f.Carried}
			},
			want: "test-one? test-two",
		},
		{
			name: "nothing excuses a review's gate", work: Whole(),
			change: func(f *Facts) { *f = Facts{Project: f.Project, IsReview: true} }, want: "unit build lint",
		},
		{
			name: "a found test is excusable and a found check is a guess, in a review too", work: Whole(),
			change: func(f *Facts) {
				*f = Facts{Project: f.Project, Found: []string{"unit", "build"}, Checks: []string{"build"}, IsReview: true}
			},
			want: "unit? build~ lint",
		},
		{
			name: "a check that the roster names is no guess", work: Whole(),
			change: func(f *Facts) { *f = Facts{Project: f.Project, Checks: []string{"build"}} }, want: "unit? build? lint?",
		},
		{
			name: "a lone subtask meets the found commands of the whole", work: Subtasks("a"),
			change: func(f *Facts) { f.Plan.Subtasks, f.Found = f.Plan.Subtasks[:1], []string{"build"} },
			want:   "unit? build? test-a",
		},
		{
			name: "--test binds the plan's test", work: Part("a"),
			change: func(f *Facts) { *f = Facts{Plan: f.Plan, Tests: []string{"test-a"}} }, want: "test-a!",
		},
		{
			name: "a found test gives way to its successor", work: Whole(),
			change: func(f *Facts) {
				*f = Facts{Project: f.Project, Replaced: map[string]string{"build": "build2", "unit": ""}}
			},
			want: "build2 lint?",
		},
		{
			name: "a lone squad's bundled acceptance is a guess", work: Whole(),
			change: func(f *Facts) { *f = Facts{Plan: f.Plan, Squads: []squad.Squad{squadWith("api", bundled)}} },
			want:   "e2e test-a test-b " + bundled + "~",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			facts := fullFacts()
			if tt.change != nil {
				tt.change(&facts)
			}
			if got := written(Due(facts, tt.work, Touching(tt.changed))); got != tt.want {
				t.Errorf("got  %s\nwant %s", got, tt.want)
			}
		})
	}
}

func TestCommandOfTheUsersIsNoModels(t *testing.T) {
	facts := Facts{Plan: fullFacts().Plan, Tests: []string{"test-a"}}
	for _, command := range Due(facts, Whole(), AnyFiles).Commands {
		if want := command.Run != "test-a"; command.ByModel != want {
			t.Errorf("%s: ByModel is %t", command.Run, command.ByModel)
		}
	}
}

func proved(id, script string, state journal.FindingState, status journal.ReproStatus) journal.Finding {
	return journal.Finding{ID: id, Blocking: true, State: state, Repro: &journal.Repro{Script: script, Status: status, Proved: true}}
}

func TestDueScripts(t *testing.T) {
	fixed := proved("F1", "s", journal.Fixed, journal.Passes)
	minor := proved("F1", "s", journal.Open, journal.Reproduced)
	minor.Blocking = false
	type findings = map[journal.JobID][]journal.Finding
	tests := []struct {
		name     string
		asker    journal.JobID
		work     Extent
		findings findings
		carried  []journal.Finding
		ofMerge  []journal.Finding
		want     string
	}{
		{name: "a subtask's own", asker: "a", work: Subtasks("a"), findings: findings{"a": {fixed}}, want: "[a F1]"},
		{name: "not another subtask's", asker: "a", work: Subtasks("a"), findings: findings{"b": {fixed}}, want: "[]"},
		{name: "a subtask's on the whole", work: Whole(), findings: findings{"b": {fixed}}, want: "[b F1]"},
		{
			name: "that of the merge which a subtask began from", work: Subtasks("b"),
			findings: findings{journal.MergeJob("b"): {fixed}}, want: "[b merge F1]",
		},
		{name: "a part has its own subtasks'", work: Part("a"), findings: findings{"b": {fixed}}, want: "[]"},
		{name: "a part has the merge's", work: Part("a"), findings: findings{journal.Integration: {fixed}}, want: "[integration F1]"},
		{
			name: "that of the merge with the user's edits, where those are", work: Whole().Reconciled(true),
			findings: findings{journal.Applying: {fixed}}, want: "[apply F1]",
		},
		{name: "and nowhere else", work: Whole(), findings: findings{journal.Applying: {fixed}}, want: "[]"},
		{name: "an earlier run's", work: Whole(), carried: []journal.Finding{fixed}, want: "[F1 of run one]"},
		{name: "that of an earlier run's merge", work: Whole(), ofMerge: []journal.Finding{fixed}, want: "[F1 of run one]"},
		{name: "but not on a branch", work: Whole().OnBranch(), ofMerge: []journal.Finding{fixed}, want: "[]"},
		{name: "not that of a run that is left out", work: Whole("one"), carried: []journal.Finding{fixed}, want: "[]"},
		{
			name: "one that was proved in a round that was set aside", work: Whole(),
			findings: findings{"a": {proved("F2", "s", journal.Late, journal.Reproduced)}}, want: "[a F2]",
		},
		{
			name: "the merge's ruling covers the subtask's copy", work: Whole(),
			findings: findings{"a": {fixed}, journal.Integration: {proved("F1", "s", journal.Overridden, journal.Reproduced)}},
			want:     "[]",
		},
		{name: "an open minor one only in its own job", work: Whole(), findings: findings{"a": {minor}}, want: "[]"},
		{
			name: "not one that was never proved", work: Whole(), want: "[]",
			findings: findings{"a": {{ID: "F1", Blocking: true, Repro: &journal.Repro{Script: "s"}}, {ID: "F2"}}},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			facts := fullFacts()
			facts.Asker, facts.Findings = tt.asker, tt.findings
			facts.Carried = []journal.Carried{{Run: "one", Findings: tt.carried, OfMerge: tt.ofMerge}}
			var names []string
			for _, script := range Due(facts, tt.work, AnyFiles).Scripts {
				names = append(names, script.Name())
			}
			if got := fmt.Sprint(names); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}
