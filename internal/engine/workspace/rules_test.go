package workspace

import (
	"strings"
	"testing"

	"agent-team/internal/roster"
)

func TestReachCalls(t *testing.T) {
	scoped := roster.Command{Run: "npm ci", Paths: roster.Paths{"web/**"}}
	tests := []struct {
		name    string
		reach   Reach
		command roster.Command
		want    bool
	}{
		{"a command with no paths", Reach{}, roster.Command{Run: "make"}, true},
		{"no work yet", Reach{}, scoped, false},
		{"a changed file", Reach{Changed: []string{"web/a.js"}}, scoped, true},
		{"a planned glob", Reach{Planned: []string{"**/*.js"}}, scoped, true},
		{"other files", Reach{Changed: []string{"api/a.go"}, Planned: []string{"api/**"}}, scoped, false},
	}
	for _, tt := range tests {
		if got := tt.reach.Calls(tt.command); got != tt.want {
			t.Errorf("%s: got %v, want %v", tt.name, got, tt.want)
		}
	}
}

func TestPathsOfACleanCheckoutBecomeRelative(t *testing.T) {
	const output = "at /s (1)/run/_check12/src/a.js:3, not /s (1)/run/api/src/a.js"
	if got, want := withoutCheckout("/s (1)/run", output), "at src/a.js:3, not /s (1)/run/api/src/a.js"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyTheEnginesWorktreesHoldNoWork(t *testing.T) {
	for name, want := range map[string]bool{"_check3": true, "_branch": true, "_run": false, "_apply": false, "check": false} {
		if got := holdsNoWork(name); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestOutputKeepsBothEnds(t *testing.T) {
	var o output
	for _, part := range []string{"FIRST", strings.Repeat("x", 5*keptOutput), "LAST"} {
		_, _ = o.Write([]byte(part))
	}
	got := o.String()
	if !strings.HasPrefix(got, "FIRST") || !strings.HasSuffix(got, "LAST") || len(got) > 2*keptOutput+100 {
		t.Errorf("it kept %d bytes, from %.10q", len(got), got)
	}
}
