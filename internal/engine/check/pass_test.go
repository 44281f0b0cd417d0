package check

import (
	"testing"
	"time"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

func TestPass(t *testing.T) {
	everything := Waiver{RedBefore: []string{"test"}, CannotRun: true}
	tests := []struct {
		name   string
		colour journal.Colour
		defect bool
		waived Waiver
		want   bool
	}{
		{name: "green", colour: journal.Green, want: true},
		{name: "red", colour: journal.Red, waived: everything},
		{name: "red before", colour: journal.RedBefore},
		{name: "red before, and known", colour: journal.RedBefore, waived: everything, want: true},
		{name: "another command was known to be red", colour: journal.RedBefore, waived: Waiver{RedBefore: []string{"lint"}}},
		{name: "cannot run", colour: journal.CannotRun, waived: Waiver{RedBefore: []string{"test"}}},
		{name: "cannot run, and known", colour: journal.CannotRun, waived: everything, want: true},
		{name: "a script shows its defect", colour: journal.Green, defect: true, waived: everything},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			checks := []journal.Check{{Command: "build", Colour: journal.Green}, {Command: "test", Colour: tt.colour}}
			outcome := Outcome{gate: &journal.Gate{Tree: "tree", Colour: tt.colour, Checks: checks}}
			if tt.defect {
				outcome.defect = &Tried{}
			}
			pass, passed := outcome.Pass(tt.waived)
			if allowed := pass.Allows(git.Snapshot{Tree: "tree"}) == nil; passed != tt.want || allowed != tt.want {
				t.Errorf("passed: %v, allowed: %v, want %v", passed, allowed, tt.want)
			}
			if pass.Allows(git.Snapshot{Tree: "another"}) == nil {
				t.Error("the pass allows another tree")
			}
		})
	}
}

func TestNothingPassesWithoutACheck(t *testing.T) {
	if (Pass{}).Allows(git.Snapshot{}) == nil {
		t.Error("the zero Pass allows the zero Snapshot")
	}
	if _, passed := (Outcome{}).Pass(Waiver{}); passed {
		t.Error("the zero Outcome passes")
	}
}

func TestAScriptStands(t *testing.T) {
	tests := []struct {
		name      string
		blocking  bool
		last, now journal.ReproStatus
		want      bool
	}{
		{"it passes", true, journal.Reproduced, journal.Passes, false},
		{"it shows its defect", true, journal.Passes, journal.Reproduced, true},
		{"it shows a minor defect", false, journal.Passes, journal.Reproduced, false},
		{"it passed, and is broken now", true, journal.Passes, journal.Broken, true},
		{"a judge has seen it broken", true, journal.Broken, journal.Broken, false},
	}
	for _, tt := range tests {
		finding := journal.Finding{Blocking: tt.blocking, Repro: &journal.Repro{Status: tt.last}}
		if got := (Tried{Script{Finding: finding}, &journal.Repro{Status: tt.now}}).Stands(); got != tt.want {
			t.Errorf("%s: got %v, want %v", tt.name, got, tt.want)
		}
	}
}

func TestReadScript(t *testing.T) {
	tests := []struct {
		name, output string
		end          journal.Check
		wasProved    bool
		want         journal.ReproStatus
	}{
		{"it fails and names the defect", "x\nDEFECT: y\n", journal.Check{Exit: 1}, false, journal.Reproduced},
		{"it only fails", "no DEFECT: here\n", journal.Check{Exit: 1}, false, journal.Broken},
		{"it hangs", "DEFECT: y\n", journal.Check{Exit: 1, TimedOut: true}, false, journal.Broken},
		{"it passes", "DEFECT: y\n", journal.Check{}, false, journal.NotReproduced},
		{"it passes at last", "", journal.Check{}, true, journal.Passes},
	}
	for _, tt := range tests {
		repro := &journal.Repro{Proved: tt.wasProved}
		if readScript(repro, tt.end, tt.output, time.Minute); repro.Status != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, repro.Status, tt.want)
		}
	}
}
