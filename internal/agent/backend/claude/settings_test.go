package claude

import (
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

func TestSettingsMergeFromUserToLocal(t *testing.T) {
	home, project := testkit.TempDir(t), testkit.TempDir(t)
	env := []string{"HOME=" + home, "A=exported", "D=exported"}
	testkit.WriteFile(t, filepath.Join(home, ".claude/settings.json"), `{"env":{"A":"user","B":"user"},"apiKeyHelper":"user"}`)
	testkit.WriteFile(t, filepath.Join(project, ".claude/settings.json"), `{"env":{"B":"shared","C":"shared"},"apiKeyHelper":"shared"}`)
	local := testkit.WriteFile(t, filepath.Join(project, ".claude/settings.local.json"), `{"env":{"C":1}}`)

	read := func(dir string) settings { return readSettings(settingsFiles(env, dir)) }
	merged := read(project)
	for name, want := range map[string]string{"A": "user", "B": "shared", "C": "1", "D": "exported"} {
		if got := proc.Getenv(accountOf(env, merged).env, name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	if got := read("").commands[keyHelper].value; got != "user" || merged.commands[keyHelper].value != "shared" {
		t.Errorf("helper = %q in the project and %q outside it", merged.commands[keyHelper].value, got)
	}
	testkit.WriteFile(t, local, `{"env":{"C":"cut short"`)
	if got := read(project).env["C"].value; got != "shared" {
		t.Errorf("C = %q beside a malformed file", got)
	}
}

func TestCallThatAnAdministratorsSettingWouldDefeatIsRefused(t *testing.T) {
	path := "/managed/managed-settings.json"
	managed := settingsFile{path: path, scope: managedScope}
	user := settingsFile{path: "/user/settings.json", scope: userScope}
	for _, file := range []settingsFile{managed, user} {
		c := newCall(backend.Request{
			Mode: backend.Worker, Env: []string{"HOME=" + testkit.TempDir(t)},
			Confine: &confine.Policy{}, Endpoint: &backend.Endpoint{URL: "http://localhost:1"},
		})
		c.settings.sandbox, c.settings.env[apiKey] = setting{"true", file}, setting{"key", file}
		for name, err := range map[string]*backend.Error{"sandbox": c.dropSandbox(), "endpoint": c.connectToEndpoint()} {
			if refused := err != nil; refused != (file == managed) || refused && !strings.Contains(err.Message, path) {
				t.Errorf("%s, set in %s: got %v", name, file.path, err)
			}
		}
	}
}

func TestProjectsKeyStaysOutOfTheSettingsFile(t *testing.T) {
	const key = "ANTHROPIC_AUTH_TOKEN"
	for users, inFile := range map[string]bool{`{}`: false, `{"env": {"` + key + `": "the-users"}}`: true} {
		home, project := testkit.TempDir(t), testkit.TempDir(t)
		testkit.WriteFile(t, filepath.Join(home, ".claude/settings.json"), users)
		local := filepath.Join(project, ".claude/settings.local.json")
		testkit.WriteFile(t, local, `{"env": {"`+key+`": "the-projects"}}`)
		l := launch(backend.Request{Mode: backend.Worker, Dir: project, Env: []string{"HOME=" + home}})
		written := strings.Contains(asJSON(l.Files), "the-projects")
		if passed := proc.Getenv(l.Env, key) == "the-projects"; written != inFile || passed == inFile {
			t.Errorf("with the user's settings %s: in the file %t, in the environment %t", users, written, passed)
		}
	}
}
