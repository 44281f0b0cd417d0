package policy_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent/policy"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/testkit"
)

// Worktrees hold copies of other projects' .env files, wherever a release has kept them.
func TestWorktreesOfEveryReleaseAreHidden(t *testing.T) {
	const (
		present = "agent-team-state/worktrees/"
		linux   = ".local/state/agent-team/worktrees/"
		mac     = "Library/Application Support/agent-team/worktrees/"
	)
	tests := []struct {
		name, worksIn, file string
		readable            bool
	}{
		{"another run", present + "mine/a", present + "other/a/.env", false},
		{"an earlier run on Linux", present + "mine/a", linux + "other/a/.env", false},
		{"an earlier run on a Mac", present + "mine/a", mac + "other/a/.env", false},
		{"its neighbour, to a run that began there", mac + "mine/a", mac + "other/a/.env", false},
		{"its own files, to a run that began there", mac + "mine/a", mac + "mine/a/.env", true},
		{"a browser on a Mac", present + "mine/a", "Library/Application Support/Firefox/cookies", false},
		{"a tool's settings on a Mac", present + "mine/a", "Library/Application Support/go/env", true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			env := testkit.Env(t)
			user := proc.Getenv(env, "HOME")
			file := testkit.WriteFile(t, filepath.Join(user, tt.file), "text")
			worktree := filepath.Dir(testkit.WriteFile(t, filepath.Join(user, tt.worksIn, "README"), "text"))
			state := filepath.Join(user, "agent-team-state")
			p := policy.Of(roster.Rules{}, home.Dir(filepath.Join(user, "agent-team")), state)

			holdsFile := func(path string) bool {
				return strings.HasPrefix(file+"/", strings.TrimSuffix(path, "/")+"/")
			}
			if got := slices.ContainsFunc(p.Allow(worktree).Sight(env).Allowed(), holdsFile); got != tt.readable {
				t.Errorf("%s is readable: %t", tt.file, got)
			}
		})
	}
}
