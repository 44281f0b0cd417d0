package call

import (
	"slices"
	"testing"

	"agent-team/internal/journal"
)

func TestEarlierScriptsAreRepeatedOnceAndInOrder(t *testing.T) {
	cutOff := journal.Side{Trouble: "it was cut off"}
	earlier := []journal.Experiment{{Script: "a"}, {Script: "b"}, {Script: "c"}, {Script: "a"}, {Script: "b", New: cutOff}}
	if got, want := scriptsToRepeat(earlier), []string{"a", "c"}; !slices.Equal(got, want) {
		t.Errorf("the scripts to repeat are %q, want %q", got, want)
	}
}

func TestAChangeThatAnotherJudgeSawIsStillNews(t *testing.T) {
	before, now := journal.Experiment{Script: "a", Digest: "1"}, journal.Experiment{Script: "a", Digest: "2"}
	tests := []struct {
		name    string
		earlier []journal.Experiment
		want    bool
	}{
		{"as before", []journal.Experiment{now, {Script: "b", Digest: "1"}}, false},
		{"changed", []journal.Experiment{before}, true},
		{"changed, and run again for another judge", []journal.Experiment{before, now}, true},
	}
	for _, tt := range tests {
		if got := hasChanged(now, tt.earlier); got != tt.want {
			t.Errorf("%s: hasChanged = %v, want %v", tt.name, got, tt.want)
		}
	}
}
