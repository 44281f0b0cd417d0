package squad

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each tool is a script that says where it was called and how, and then exits 5: red, or to pytest, no tests.
func TestBundledAcceptanceFindsItsHalf(t *testing.T) {
	const tool = "#!/bin/sh\n[ \"$1\" = -c ] && exit\necho \"${PWD##*/}: ${0##*/} $1 $2\"; exit 5\n"
	const tested, untested = `{"scripts": {"test": "vitest"}}`, `{"scripts": {"test": "echo \"Error: no test specified\""}}`
	library := load(t, `{}`).Squads
	for _, tt := range []struct {
		squad, file, text, want string
		exit                    int
	}{
		{"backend-go", "go.mod", "", "project: go test ./...", 5},
		{"backend-go", "server/go.mod", "", "server: go test ./...", 5},
		{"backend-go", "api/a.go", "", "", 127},
		{"backend-python", "backend/tests/test_a.py", "", "backend: python3 -m pytest", 127},
		{"backend-python", "api/a.py", "", "project: python3 -m pytest", 127},
		{"backend-node", "apps/api/package.json", tested, "api: npm run test", 5},
		{"backend-node", "web/package.json", tested, "", 127},
		{"frontend-react", "web/package.json", tested, "web: npm run test", 5},
		{"frontend-react", "package.json", `{"scripts": {"build": "vite build"}}`, "project: npm run build", 5},
		{"frontend-react", "web/package.json", untested, "", 127},
		{"docs", "mkdocs.yml", "", "project: mkdocs build --strict", 5},
		{"docs", "docs/a.md", "", "", 127},
		{"infra", "infra/main.tf", "", "project: terraform fmt -check", 5},
		{"infra", "compose.yaml", "", "project: docker compose config", 5},
		{"infra", "Dockerfile", "", "", 127},
	} {
		root := t.TempDir()
		files := map[string]string{"project/" + tt.file: tt.text}
		for _, name := range strings.Fields("go python3 npm mkdocs terraform docker") {
			files["bin/"+name] = tool
		}
		for name, text := range files {
			name = filepath.Join(root, name)
			same(t, "mkdir", os.MkdirAll(filepath.Dir(name), 0o755), nil)
			same(t, "write", os.WriteFile(name, []byte(text), 0o755), nil)
		}
		cmd := exec.Command("sh", "-c", library[tt.squad].Acceptance)
		cmd.Dir, cmd.Env = filepath.Join(root, "project"), []string{"PATH=" + root + "/bin:/usr/bin:/bin", "TMPDIR=" + root}
		out, _ := cmd.CombinedOutput() // the exit code is compared
		same(t, tt.squad+" with "+tt.file, []any{strings.TrimSpace(string(out)), cmd.ProcessState.ExitCode()}, []any{tt.want, tt.exit})
	}
}
