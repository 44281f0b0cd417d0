package deliver

import (
	"fmt"
	"strings"
	"testing"

	"agent-team/internal/engine/check"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

func tree(name string) git.Snapshot { return git.Snapshot{Commit: name, Tree: name} }

// The deliverer has no repository, so any of these that went on would panic.
func TestNoWayOutOpensWithoutAPass(t *testing.T) {
	dv, ctx, files := &Deliverer{}, t.Context(), tree("work")
	_, runBranch := dv.setRunBranch(ctx, check.Pass{}, files, "tip", "")
	draft := checkedDraft{Draft: git.Draft{Files: files}}
	_, here := dv.commitHere(ctx, git.PlannedCommit{Files: files}, draft)
	_, there := dv.commitThere(ctx, pendingCommit{}, draft)
	ways := map[string]error{
		"the user's files":  dv.writeWork(ctx, check.Pass{}, journal.Delivery{After: files}),
		"the run's branch":  runBranch,
		"the user's branch": here,
		"a new branch":      there,
	}
	for way, err := range ways {
		if err == nil || !strings.Contains(err.Error(), "without its check") {
			t.Errorf("%s: %v", way, err)
		}
	}
}

func TestOnlyKnownDoubtsAreWaived(t *testing.T) {
	verified := application{result: journal.Result{Gates: []string{"test"}}}
	if waived := verified.waiver(check.Outcome{}); waived.CannotRun || len(waived.RedBefore) > 0 {
		t.Errorf("a verified result waives %+v", waived)
	}
	doubted := application{result: journal.Result{Gates: []string{"test", "lint"}, Tolerated: []string{"lint"}, Doubt: "why"}}
	if waived := doubted.waiver(check.Outcome{}); fmt.Sprint(waived.RedBefore) != "[lint]" {
		t.Errorf("an unverified result waives %+v", waived)
	}
}

func TestChangesOfAChain(t *testing.T) {
	run := func(id, origin, base, result string) *runstate.State {
		s := &runstate.State{Start: journal.Start{Run: id, Base: tree(base)}}
		if origin != "" {
			s.Start.Origin = tree(origin)
		}
		if result != "" {
			s.Result = &journal.Result{Snapshot: tree(result)}
		}
		return s
	}
	committed := func(s *runstate.State, of string) *runstate.State {
		s.Branching = &journal.Branching{Commit: "commit", Of: tree(of)}
		return s
	}
	tests := []struct {
		name  string
		chain []*runstate.State
		owner int
		want  string
	}{
		{"each run adds its own", []*runstate.State{run("1", "", "A", "B"), run("2", "A", "B", "C")}, -1, "1:A>B 2:B>C"},
		{"the first brings a forgotten run's work", []*runstate.State{run("2", "A", "B", "C")}, -1, "2:A>C"},
		{"a run with no result adds nothing", []*runstate.State{run("1", "", "A", ""), run("2", "", "A", "C")}, -1, "2:A>C"},
		{"what is committed is left out", []*runstate.State{committed(run("1", "", "A", "B"), "B"), run("2", "A", "B", "C")}, 0, "2:B>C"},
		{"a new result adds the difference", []*runstate.State{committed(run("1", "", "A", "C"), "B")}, 0, "1:B>C"},
	}
	for _, tt := range tests {
		var got []string
		for _, c := range changesOf(tt.chain, tt.owner) {
			got = append(got, c.run+":"+c.from.Tree+">"+c.result.Tree)
		}
		if strings.Join(got, " ") != tt.want {
			t.Errorf("%s: got %v, want %s", tt.name, got, tt.want)
		}
	}
}
