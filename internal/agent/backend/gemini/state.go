package gemini

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
)

func homeOf(env []string) string {
	return cmp.Or(proc.Getenv(env, "GEMINI_CLI_HOME"), proc.Getenv(env, "HOME"))
}

// state leaves out settings.json, which names hooks and MCP servers, and the policies, extensions and saved trust.
func state(env []string) []confine.Place {
	root := filepath.Join(homeOf(env), ".gemini")
	login := confine.OnlyForCLI(confine.StateIn(root, "oauth_creds.json", "google_accounts.json"))
	return append(confine.StateIn(root, "tmp/", "history/"), login...)
}

// standIn makes a home of links to the real one in dir, for a confined call. The CLI dies unless it can
// replace projects.json, and that right would cover settings.json beside it. The list need not be
// kept: the CLI finds a project's conversations again by a mark in their folder.
func standIn(dir string, env []string) (variable string, err error) {
	real, home := homeOf(env), filepath.Join(dir, "home")
	if err := os.MkdirAll(filepath.Join(home, ".gemini"), 0o700); err != nil {
		return "", err
	}
	names := []string{".agents", ".env", ".gemini/tmp", ".gemini/history"}
	entries, _ := os.ReadDir(filepath.Join(real, ".gemini")) // there is none before the first call
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "projects.json") {
			names = append(names, ".gemini/"+entry.Name())
		}
	}
	for _, name := range names {
		if err := os.Symlink(filepath.Join(real, name), filepath.Join(home, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return "GEMINI_CLI_HOME=" + home, nil
}
