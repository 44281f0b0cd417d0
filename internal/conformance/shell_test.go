package conformance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// startupFile is what a user has who always works in one virtualenv.
const startupFile = `export VIRTUAL_ENV=/owner/.venv PYTHONPATH=/owner/src NODE_PATH=/owner/node_modules
export PATH=$VIRTUAL_ENV/bin:$PATH
`

func TestWorkersShellHasTheCallersEnvironment(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		for _, shell := range []string{"bash", "zsh"} {
			t.Run(shell, func(t *testing.T) {
				w.checkShell(t, testkit.Tool(t, shell), "-w")
			})
			t.Run(shell+" confined", func(t *testing.T) {
				testkit.NeedConfinement(t)
				w.checkShell(t, testkit.Tool(t, shell), "-w", "--confine")
			})
		}
	})
}

func (w wrapper) checkShell(t *testing.T, shell string, flags ...string) {
	u := w.real(t, byPrompt(map[string][]model.Response{"SHOW": {w.run("env >env.txt")}}))
	for _, name := range []string{".profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc"} {
		testkit.WriteFile(t, filepath.Join(u.home, name), startupFile)
	}
	venv := u.path("it's a $venv")
	u.setenv("SHELL="+shell, "TEAM_PORT=20000", "VIRTUAL_ENV="+venv, "PYTHONPATH="+u.path("src"))
	u.setenv("PATH=" + venv + "/bin:" + proc.Getenv(u.env, "PATH"))
	u.ask(append(flags, "SHOW")...)

	seen := strings.Split(u.read("env.txt"), "\n")
	folders := slices.DeleteFunc(filepath.SplitList(proc.Getenv(seen, "PATH")), w.isHelperFolder)
	seen = proc.Setenv(seen, "PATH="+strings.Join(folders, ":"))
	for _, name := range []string{"PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH", "TEAM_PORT"} {
		if got, want := proc.Getenv(seen, name), proc.Getenv(u.env, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func (w wrapper) isHelperFolder(folder string) bool {
	return slices.ContainsFunc(w.helperFolders, func(part string) bool { return strings.Contains(folder, part) })
}
