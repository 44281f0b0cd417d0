package backend

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/proc"
)

// Limits are what the owner keeps from a model in its CLI's own sandbox, which we replace with our confinement.
type Limits struct {
	Denied    []string // absolute paths or globs
	Allowed   []string // exceptions to those
	Variables []string
}

// HostLimiter is a Backend whose CLI has a sandbox in which the owner can limit the network.
type HostLimiter interface {
	// HostLimits returns the hosts that the owner lets the call's commands reach, as host[:port] with wildcards.
	// limited is false where the owner set no limit, or where the CLI's own sandbox still enforces it.
	HostLimits(req Request) (hosts []string, limited bool)
}

// OwnersHosts is HostLimits for any backend. It starts nothing.
func OwnersHosts(b Backend, req Request) (hosts []string, limited bool) {
	if limiter, ok := b.(HostLimiter); ok {
		return limiter.HostLimits(req)
	}
	return nil, false
}

// ofTheAgent lists the denied paths that the whole agent can do without. The rest are hidden from its commands only.
func (l Limits) ofTheAgent(a Access, env []string) []string {
	needed := Ancestors(proc.Getenv(env, "HOME"))
	for _, path := range slices.Concat(expandGlobs(l.Allowed), a.Files, a.Conversations) {
		needed = append(needed, Ancestors(path)...)
	}
	isNeeded := func(path string) bool { return slices.Contains(needed, Ancestors(path)[0]) }
	return slices.DeleteFunc(expandGlobs(l.Denied), isNeeded)
}

// ofCommands returns what to hide from the agent's commands, and what to show in that.
func (l Limits) ofCommands(env []string, checkout string) (hidden, shown []string) {
	home := proc.Getenv(env, "HOME")
	for _, path := range expandGlobs(l.Denied) {
		hidden = append(hidden, aroundHome(Ancestors(path)[0], Ancestors(home))...)
	}
	if len(hidden) == 0 {
		return nil, nil
	}
	// In the CLI's sandbox git would find no settings. Here it would be refused them, which it does not survive.
	shown = []string{filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config", "git", "config")}
	if checkout != "" {
		shown = append(shown, filepath.Join(checkout, ".git"))
	}
	return hidden, append(shown, expandGlobs(l.Allowed)...)
}

// aroundHome returns what is in a folder that holds the home, since a policy never hides that itself.
func aroundHome(path string, homes []string) (paths []string) {
	if !slices.Contains(homes, path) {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // what we cannot list, a command cannot list either
	for _, entry := range entries {
		if entry.Type() != os.ModeSymlink {
			paths = append(paths, aroundHome(filepath.Join(path, entry.Name()), homes)...)
		}
	}
	return paths
}

// expandGlobs lists what matches now. A ** spans two folders at most, so that no call waits for a search of the disk.
func expandGlobs(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		pattern = filepath.Clean(strings.TrimSuffix(pattern, "**"))
		for _, folders := range []string{"/", "/*/", "/*/*/"} {
			matches, _ := filepath.Glob(strings.ReplaceAll(pattern, "/**/", folders)) // a bad pattern matches nothing
			paths = append(paths, matches...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
