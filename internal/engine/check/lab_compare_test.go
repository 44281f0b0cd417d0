package check

import (
	"strings"
	"testing"

	"agent-team/internal/journal"
)

func TestComparingTwoSidesOfAnExperiment(t *testing.T) {
	long := strings.Repeat("the same line\n", 5000)
	tests := []struct {
		name          string
		before, after journal.Side
		differs       bool
		shownAs       string
	}{
		{"equal", journal.Side{Output: "a"}, journal.Side{Output: "a"}, false, "once"},
		{"only the exit differs", journal.Side{Output: "a"}, journal.Side{Output: "a", Exit: 1}, true, "once"},
		{"one was cut off", journal.Side{Output: "a"}, journal.Side{Output: "a", Trouble: "cut"}, true, "once"},
		{"short", journal.Side{Output: "a"}, journal.Side{Output: "b"}, true, "both"},
		{"long and equal", journal.Side{Output: long}, journal.Side{Output: long}, false, "once"},
		{"long against nothing", journal.Side{}, journal.Side{Output: long}, true, "both"},
		{"far inside", journal.Side{Output: long + "a\n" + long}, journal.Side{Output: long + "b\n" + long}, true, "diff"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			e := compareSides("script", tt.before, tt.after)
			shown := map[string]string{"once": e.Output, "both": e.Old.Output + e.New.Output, "diff": e.Diff}
			for form, text := range shown {
				if (text != "") != (form == tt.shownAs) || len(text) > shownOutput+100 {
					t.Errorf("%d bytes are shown as %s; want a short text as %s alone", len(text), form, tt.shownAs)
				}
			}
			if e.Differs != tt.differs || e.Diff != "" && !strings.Contains(e.Diff, "\n-a\n+b\n") {
				t.Errorf("differs = %t, with the diff %q; want %t", e.Differs, e.Diff, tt.differs)
			}
		})
	}
}
