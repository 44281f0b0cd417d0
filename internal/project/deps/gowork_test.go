package deps

import (
	"path/filepath"
	"testing"

	"agent-team/internal/testkit"
)

func TestAnIgnoredGoWorkIsCopiedIfItStaysInside(t *testing.T) {
	for text, want := range map[string]bool{
		"go 1.21\n\nuse (\n\t./app // the program\n\tlib\n)\n": true,
		"use ./app\nreplace x => y v1.0.0\n":                   true,
		"use (\n\t./app\n\t../elsewhere\n)\n":                  false,
		"use ./app\nuse ./untracked\n":                         false,
		"use ./app\nreplace x => /lib\n":                       false,
	} {
		f := newFixture(t, map[string]string{"app/go.mod": "", "lib/go.mod": ""})
		testkit.WriteFile(t, filepath.Join(f.root, "go.work"), text)
		f.ready()
		if got := exists(filepath.Join(f.worktree, "go.work")); got != want {
			t.Errorf("%q: copied is %v, want %v", text, got, want)
		}
	}
}
