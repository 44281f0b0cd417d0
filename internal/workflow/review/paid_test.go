package review

import (
	"testing"

	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

func TestOnlyTheSameReviewIsTaken(t *testing.T) {
	type asking struct {
		journal.Review
		roster.Roster
	}
	tests := []struct {
		name   string
		change func(*asking)
		want   bool
	}{
		{"other commits of the same trees", func(a *asking) { a.Review.From.Commit, a.To.Commit = "x", "y" }, true},
		{"with --fix", func(a *asking) { a.Fix = true }, true},
		{"an empty list for none", func(a *asking) { a.Policies = []string{} }, true},
		{"another limit", func(a *asking) { a.Rules.MaxParallel = 9 }, true},
		{"another tree", func(a *asking) { a.To.Tree = "x" }, false},
		{"another base", func(a *asking) { a.Review.From.Tree = "x" }, false},
		{"more reviewers", func(a *asking) { a.Reviewers = 3 }, false},
		{"with --gates", func(a *asking) { a.Gates = true }, false},
		{"another model", func(a *asking) { a.Members = []roster.Member{{Name: "critic", Model: "x"}} }, false},
		{"another verifier", func(a *asking) { a.Assignment = roster.Assignment{roster.VerifierSeat: {"x"}} }, false},
		{"a policy", func(a *asking) { a.Policies = []string{"x"} }, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			earlier := asking{Roster: roster.Roster{Members: []roster.Member{{Name: "critic"}}}}
			now := earlier
			tt.change(&now)
			got := isSameRequest(earlier.Review, now.Review) && hasSameReviewers(&earlier.Roster, &now.Roster)
			if got != tt.want {
				t.Errorf("taken = %t, want %t", got, tt.want)
			}
		})
	}
}
