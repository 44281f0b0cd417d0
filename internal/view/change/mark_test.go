package change

import (
	"slices"
	"testing"
)

func TestAMarkFollowsItsCode(t *testing.T) {
	part := partOf(t, "", "lines 20 >a; lines 30 40 >b", "rm a b; lines -2 20 | sed '/line 5$/d; s/line 9$/line 9x/' >c")
	part.Commit = "now"
	drawn, _, err := Place([]Part{part}, nil)
	if err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		name string
		mark Mark
		want []Mark
	}{
		{"moved and renamed", Mark{On: "judged", File: "a", Line: 10}, []Mark{{On: "now", File: "c", Line: 12}}},
		{"rewritten", Mark{On: "judged", File: "a", Line: 9}, []Mark{{On: "now", File: "c", Line: 11}}},
		{"the whole file", Mark{On: "judged", File: "a"}, []Mark{{On: "now", File: "c"}}},
		{"not edited since", Mark{On: "now", File: "c", Line: 3}, []Mark{{On: "now", File: "c", Line: 3}}},
		{"its line is gone", Mark{On: "judged", File: "a", Line: 5}, nil},
		{"its file is gone", Mark{On: "judged", File: "b", Line: 1}, nil},
		{"its commit is gone", Mark{On: "pruned", File: "c", Line: 1}, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := follow([]Part{part}, drawn, []Mark{tt.mark}); !slices.Equal(got, tt.want) {
				t.Errorf("it is at %v, want %v", got, tt.want)
			}
		})
	}
}
