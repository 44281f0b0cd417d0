package journal

import (
	"reflect"
	"testing"

	"agent-team/internal/git"
)

func TestEarlierFormsAreUpgradedAsTheyAreRead(t *testing.T) {
	tests := []struct {
		name, fields string
		want         Event
	}{
		{
			"the fence", `"type":"snapshot","key":"a/try1/fence","work":{},"facts":["web/x","web/y"]`,
			Event{Type: Saved, Key: "a/try1/fence", Work: &git.Merge{}, Trespass: []string{"web/x", "web/y"}},
		},
		{
			"the finders", `"type":"fallback","key":"task/try1/finders","facts":["critic","big"]`,
			Event{Type: FellBack, Key: "task/try1/finders", Finders: []string{"critic", "big"}},
		},
		{"the run that fixes a review", `"type":"fixing","facts":["r2"]`, Event{Type: Fixing, FixRun: "r2"}},
		{"the present form", `"type":"fixing","fix_run":"r2"`, Event{Type: Fixing, FixRun: "r2"}},
		{
			"facts for a verifier stay", `"type":"flagged","key":"fence/try1/flags","facts":["a test is new"]`,
			Event{Type: Flagged, Key: "fence/try1/flags", Facts: []string{"a test is new"}},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got Event
			r := Reader{Dir: journalOf(t, firstLine+`{"seq":2,`+tt.fields+"}\n")}
			checkError(t, r.Update(func(e Event) { got = e }), "")
			tt.want.Seq = 2
			if !reflect.DeepEqual(got, tt.want) {
				t.Errorf("read %+v\nwant %+v", got, tt.want)
			}
		})
	}
}
