package guidance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agent-team/internal/project/guidance"
	"agent-team/internal/testkit"
)

func TestAltered(t *testing.T) {
	owners := map[string]string{
		"AGENTS.md": "See @docs/style.md.\n", "docs/style.md": "tabs\n", ".env": "A=1\n", "hook.sh": "true\n",
		".qwen/settings.json": `{"hooks": [{"command": "sh \"$ROOT\"/hook.sh"}], "allow": ["main.go"]}`,
		"main.go":             "package main\n", "shared/a/SKILL.md": "a skill\n",
	}
	tests := []struct{ name, work, want string }{
		{"other files", "echo >>main.go; echo >CLAUDE.md; echo >shared/a/run.sh", ""},
		{"line endings", `printf 'tabs\r\n' >docs/style.md`, ""},
		{"an ignored file is missing", "rm .env", ""},
		{"an ignored file is changed", "echo B=2 >>.env", ".env"},
		{"added below", "echo >docs/QWEN.md", "docs/QWEN.md"},
		{"an import", "echo >>docs/style.md", "docs/style.md"},
		{"settings removed", "rm .qwen/settings.json", ".qwen/settings.json"},
		{"a hook's script", "echo >>hook.sh", "hook.sh"},
		{"through a link", "echo >>shared/a/SKILL.md", ".qwen/skills/a/SKILL.md"},
		{"a new link", "ln -s docs .agents", ".agents/style.md"},
		{"a loop", "ln -s . .qwen/again", ""},
		{"a pipe", "mkfifo .mcp.json", ".mcp.json"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := testkit.TempDir(t)
			run := func(script string) {
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir = dir
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
			}
			for name, text := range owners {
				testkit.WriteFile(t, filepath.Join(dir, name), text)
			}
			run("ln -s ../shared .qwen/skills")
			read := func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }
			versions, err := guidance.VersionsOf(guidance.OfAny().AtRoot(dir), read)
			if err != nil {
				t.Fatal(err)
			}
			for name, version := range versions {
				version.Committed = owners[name] != "" && name != ".env"
				versions[name] = version
			}
			run(tt.work)
			if got := versions.Altered(dir, guidance.OfQwen); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
