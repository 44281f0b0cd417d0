package home

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWorktreesHaveNeitherADotNorASpaceInTheirPath(t *testing.T) {
	tests := []struct{ name, stateHome, want string }{
		{"on Linux", "/u/.local/state", "/u/agent-team-state"},
		{"on a Mac", "/u/Library/Application Support", "/u/agent-team-state"},
		{"with the default spelled out", "/u/.local/state/", "/u/agent-team-state"},
		{"with a folder of the user's own", "/u/.state", "/u/.state/agent-team"},
	}
	for _, tt := range tests {
		if got := stateFor("/u", tt.stateHome); got != tt.want {
			t.Errorf("%s they are in %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestWithTargets(t *testing.T) {
	private, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(private, "var")
	if err := os.Symlink(".", link); err != nil {
		t.Fatal(err)
	}
	paths := []string{link, private + "/", "", "/missing"}
	if got, want := WithTargets(paths...), append(paths, private); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
