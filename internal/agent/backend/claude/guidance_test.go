package claude

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/project/guidance"
	"agent-team/internal/testkit"
)

func TestGuidance(t *testing.T) {
	tests := []struct {
		name, dir    string
		files        map[string]string // "-> x" is a link to x
		want, absent []string
	}{
		{"from the root down", "repo/sub",
			map[string]string{"CLAUDE.md": "ABOVE", "repo/CLAUDE.md": "ROOT", "repo/.claude/CLAUDE.md": "DOTTED", "repo/sub/CLAUDE.md": "SUB", "repo/other/CLAUDE.md": "OTHER"},
			[]string{"ABOVE", "ROOT", "DOTTED", "SUB"}, []string{"OTHER"}},
		{"AGENTS.md and rules", "repo", map[string]string{"repo/AGENTS.md": "AGENTS", "repo/.claude/rules/deep/a.md": "RULE"}, []string{"AGENTS", "RULE"}, nil},
		{"CLAUDE.md before AGENTS.md", "repo", map[string]string{"repo/AGENTS.md": "SECOND", "repo/CLAUDE.local.md": "FIRST"}, []string{"FIRST"}, []string{"SECOND"}},
		{"the user's own", "repo",
			map[string]string{".claude/CLAUDE.md": "-> ../dots/mine.md", "dots/mine.md": "MINE @~/more.md", "more.md": "MORE", ".claude/rules/a.md": "RULE", "repo/AGENTS.md": "SHARED"},
			[]string{"MINE", "MORE", "RULE", "SHARED"}, nil},
		{"excluded", "repo", map[string]string{".claude/settings.json": `{"claudeMdExcludes": ["**/rules/old.md"]}`, "repo/.claude/rules/old.md": "OLD"}, nil, []string{"OLD"}},
		{"a link inside", "repo", map[string]string{"repo/CLAUDE.md": "-> AGENTS.md", "repo/AGENTS.md": "SHARED"}, []string{"SHARED"}, nil},
		{"imports in a circle", "repo", map[string]string{"repo/CLAUDE.md": "see @docs/a.md.", "repo/docs/a.md": "IMPORTED @../CLAUDE.md"}, []string{"IMPORTED"}, nil},
		{"ways out", "repo",
			map[string]string{"secret": "SECRET", "out/CLAUDE.md": "SECRET", "repo/.git/config": "SECRET", "repo/CLAUDE.md": "-> ../secret", "repo/.claude": "-> ../out",
				"repo/CLAUDE.local.md": "LOCAL @../secret @.git/config"},
			[]string{"LOCAL"}, []string{"SECRET"}},
		{"a home under git", "plain", map[string]string{".git/HEAD": "", "secret": "SECRET", "plain/CLAUDE.md": "-> ../secret"}, nil, []string{"SECRET"}},
		{"too large", "repo", map[string]string{"repo/CLAUDE.md": strings.Repeat("BULK", guidance.MaxText)}, []string{"CLAUDE.md; read it"}, []string{"BULK"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			home := testkit.TempDir(t)
			testkit.WriteFile(t, filepath.Join(home, "repo/.git/HEAD"), "")
			testkit.WriteFile(t, filepath.Join(home, tt.dir, "main.go"), "")
			for name, text := range tt.files {
				if target, isLink := strings.CutPrefix(text, "-> "); !isLink {
					testkit.WriteFile(t, filepath.Join(home, name), text)
				} else if err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o755), os.Symlink(target, filepath.Join(home, name))); err != nil {
					t.Fatal(err)
				}
			}
			got := newCall(backend.Request{Dir: filepath.Join(home, tt.dir), Env: []string{"HOME=" + home}}).readGuidance().Text()
			for _, text := range append(tt.want, tt.absent...) {
				if want := slices.Contains(tt.want, text); strings.Contains(got, text) != want {
					t.Errorf("has %s = %t in:\n%.500s", text, !want, got)
				}
			}
		})
	}
}
