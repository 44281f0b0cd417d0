package show

import (
	"slices"
	"testing"

	"agent-team/internal/journal"
	"agent-team/internal/view/report"
)

func TestLikeFlagsAreNamedOnce(t *testing.T) {
	justified := report.Flag{Kind: "test_deleted", Ruling: new(journal.Justified)}
	open := report.Flag{Kind: "test_deleted", Ruling: new(journal.Needed)}
	got := tally([]report.Flag{justified, open, justified, justified})
	if want := []string{"3 × test_deleted (justified)", "test_deleted (not ruled on)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
