package git

import "testing"

func TestClashes(t *testing.T) {
	tests := []struct {
		name, other     string
		onLinux, onAMac bool
	}{
		{"fix", "fix", true, true},
		{"fix/a", "fix", true, true},
		{"fix", "fix/a", true, true},
		{"fix/a", "fix/b", false, false},
		{"fixes", "fix", false, false},
		{"Fix", "fix", false, true},
		{"fix/a", "FIX", false, true},
		{"Fix/a", "fix/b", false, true},
	}
	for _, tt := range tests {
		onLinux, onAMac := clashes(tt.name, tt.other, false), clashes(tt.name, tt.other, true)
		if onLinux != tt.onLinux || onAMac != tt.onAMac {
			t.Errorf("%s and %s clash: %v and %v, want %v and %v", tt.name, tt.other, onLinux, onAMac, tt.onLinux, tt.onAMac)
		}
	}
}

func TestBranchesWhereCaseIsIgnored(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.sh("git branch Team; git config core.ignoreCase true")
	f.fails(f.CheckNewBranch(t.Context(), "team"), "the branch Team exists already")
	f.equal("a run's branch", must(f.SetBranch(t.Context(), "team/1", "HEAD", "")), "team-1")
}
