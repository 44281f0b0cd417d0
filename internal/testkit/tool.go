package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Toolchains is the folder that testdata/toolchains/install.sh fills.
func Toolchains() string { return filepath.Join(root, ".tools", "toolchains") }

// unwrappers print the path of the real program behind a version manager's stand-in,
// such as pyenv's or rustup's, which finds its choice of version through the user's HOME.
var unwrappers = map[string][]string{
	"python3": {"python3", "-c", "import sys; print(sys.executable)"},
	"node":    {"node", "--print", "process.execPath"},
	"cargo":   {"rustup", "which", "cargo"},
	"rustc":   {"rustup", "which", "rustc"},
	"rustdoc": {"rustup", "which", "rustdoc"},
}

// Tool returns the path of a program that works in Env: the one that testdata/toolchains/install.sh installed,
// or else the one on PATH. Where there is none the test is skipped, or fails when AGENT_TEAM_REQUIRE_TOOLCHAINS is 1.
func Tool(t testing.TB, name string) string {
	t.Helper()
	pinned, err := exec.LookPath(filepath.Join(Toolchains(), "bin", name))
	if err == nil {
		return pinned
	}
	if command, ok := unwrappers[name]; ok {
		path, err := exec.Command(command[0], command[1:]...).Output()
		if err == nil {
			return strings.TrimSpace(string(path))
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		missingToolchain(t, name)
	}
	return path
}

// NeedFetched ends the test, as Tool does, unless a folder of Toolchains such as "registry/npm" is complete.
func NeedFetched(t testing.TB, name string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(Toolchains(), name+".stamp")); err != nil {
		missingToolchain(t, name)
	}
}

func missingToolchain(t testing.TB, name string) {
	t.Helper()
	message := fmt.Sprintf("%s is not installed; run: testdata/toolchains/install.sh", name)
	if os.Getenv("AGENT_TEAM_REQUIRE_TOOLCHAINS") == "1" {
		t.Fatal(message)
	}
	t.Skip(message)
}
