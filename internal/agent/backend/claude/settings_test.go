package claude

import (
	"path/filepath"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

func TestSettingsMergeFromUserToLocal(t *testing.T) {
	home, project := testkit.TempDir(t), testkit.TempDir(t)
	env := []string{"HOME=" + home, "A=exported", "D=exported"}
	testkit.WriteFile(t, filepath.Join(home, ".claude/settings.json"), `{"env":{"A":"user","B":"user"},"apiKeyHelper":"user"}`)
	testkit.WriteFile(t, filepath.Join(project, ".claude/settings.json"), `{"env":{"B":"shared","C":"shared"},"apiKeyHelper":"shared"}`)
	local := testkit.WriteFile(t, filepath.Join(project, ".claude/settings.local.json"), `{"env":{"C":1}}`)

	settings := ReadSettings(env, project)
	for name, want := range map[string]string{"A": "user", "B": "shared", "C": "1", "D": "exported"} {
		if got := proc.Getenv(settings.Over(env), name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	if got := ReadSettings(env, "").APIKeyHelper; got != "user" || settings.APIKeyHelper != "shared" {
		t.Errorf("helper = %q in the project and %q outside it", settings.APIKeyHelper, got)
	}
	testkit.WriteFile(t, local, `{"env":{"C":"cut short"`)
	if got := proc.Getenv(ReadSettings(env, project).Env, "C"); got != "shared" {
		t.Errorf("C = %q beside a malformed file", got)
	}
}
