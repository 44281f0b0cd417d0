package skill

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"project/.claude/skills/both": "\ufeff---\r\nname: both\r\n---\r\n\r\nThe project's.\r\n---\r\nMore.\r\n",
		"home/.agents/skills/both":    "The user's.",
		"home/.codex/skills/bare":     "No frontmatter.\n",
		"home/.claude/skills/huge":    strings.Repeat("x", maxBytes+1),
		"home/.claude/skills/wide":    "\xff\xfeH\x00i\x00",
		"home/.claude/skills/spaced":  "--- \nname: spaced\n--- \nText.",
		"home/.claude/skills/empty":   "---\nname: empty\n---\n",
		"elsewhere":                   "Linked.",
	} {
		if err := os.MkdirAll(filepath.Join(root, name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, name, "SKILL.md"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, link := range []string{"project/.claude/skills/outside", "home/.claude/skills/linked"} {
		if err := os.Symlink(filepath.Join(root, "elsewhere"), filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	for _, tt := range []struct{ name, text, problem string }{
		{"both", "The project's.\n---\nMore.", ""},
		{"bare", "No frontmatter.", ""},
		{"wide", "Hi", ""},
		{"spaced", "Text.", ""},
		{"empty", "", "has no instructions"},
		{"linked", "Linked.", ""},
		{"outside", "", "leads out of the project"},
		{"huge", "", "larger than the limit"},
		{"none", "", "no skill is called"},
		{"../../../elsewhere", "", "not the name of a skill"},
	} {
		text, err := Find(tt.name, filepath.Join(root, "project"), filepath.Join(root, "home"))
		if text != tt.text || (err == nil) != (tt.problem == "") || err != nil && !strings.Contains(err.Error(), tt.problem) {
			t.Errorf("Find(%q) = %q, %v; want %q, %q", tt.name, text, err, tt.text, tt.problem)
		}
	}
}
