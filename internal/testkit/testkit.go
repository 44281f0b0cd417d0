// Package testkit gives tests real programs to run, and an environment in which they can reach nothing of the user's.
package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agent-team/internal/proc"
)

// root is found before any test can change directory.
var root = func() string {
	dir, _ := os.Getwd()
	for ; len(dir) > 1; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Root is the checkout.
func Root() string { return root }

// Agent returns the path of the pinned CLI name. Where it is not installed the test
// is skipped, or fails when AGENT_TEAM_REQUIRE_AGENTS is 1.
func Agent(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(root, "testdata", "agents", "node_modules", ".bin", name)
	if _, err := os.Stat(path); err != nil {
		message := fmt.Sprintf("the pinned %s is not installed; run: testdata/agents/install.sh", name)
		if os.Getenv("AGENT_TEAM_REQUIRE_AGENTS") == "1" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
	return path
}

// Env returns an environment built from nothing, with pairs set over it. HOME and TMPDIR are
// new and empty. PATH has the system's tools, git and go, and no agent CLI of the user's.
// A data race in a Binary that runs in it fails the test.
func Env(t testing.TB, pairs ...string) []string {
	t.Helper()
	dir := TempDir(t)
	home, tmp, bin := filepath.Join(dir, "home"), filepath.Join(dir, "tmp"), filepath.Join(dir, "bin")
	for _, folder := range []string{home, tmp, bin} {
		must(t, os.Mkdir(folder, 0o755))
	}
	for _, tool := range []string{"git", "go"} {
		if path, err := exec.LookPath(tool); err == nil {
			must(t, os.Symlink(path, filepath.Join(bin, tool)))
		}
	}
	return proc.Setenv([]string{
		"HOME=" + home, "TMPDIR=" + tmp, "PATH=" + bin + ":/usr/bin:/bin", "SHELL=/bin/bash",
		"GIT_CONFIG_NOSYSTEM=1", "GOTOOLCHAIN=local", "GOPROXY=off",
		"GOFLAGS=-trimpath", // as Binary builds, so that GoCache has the standard library
		watchRaces(t, dir),
		// A CLI that the system installed in /usr/bin must not be found by accident.
		"CLAUDE_ASK_BIN=" + filepath.Join(bin, "claude"),
		"CODEX_ASK_BIN=" + filepath.Join(bin, "codex"),
		"GEMINI_ASK_BIN=" + filepath.Join(bin, "gemini"),
		"GROK_ASK_BIN=" + filepath.Join(bin, "grok"),
	}, pairs...)
}

// GoCache is the variable that lends Env the real build cache. With an empty one, go would compile the standard library first.
func GoCache(t testing.TB) string {
	t.Helper()
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(t, err)
	return "GOCACHE=" + strings.TrimSpace(string(cache))
}

// TempDir is t.TempDir with a short path that has no symbolic links:
// agents put sockets in TMPDIR, and report their directory as the kernel names it.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "at")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	dir, err = filepath.EvalSymlinks(dir)
	must(t, err)
	return dir
}

// WriteFile writes text to path, creating its folder, and returns path. Text that starts with #! is executable.
func WriteFile(t testing.TB, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
		// A process that another test forks meanwhile would hold the file open, and it could not be run.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	must(t, os.WriteFile(path, []byte(text), mode))
	return path
}

// Script writes a shell script with the body, and returns its path.
func Script(t testing.TB, body string) string {
	t.Helper()
	return WriteFile(t, filepath.Join(TempDir(t), "script"), "#!/bin/sh\n"+body+"\n")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
