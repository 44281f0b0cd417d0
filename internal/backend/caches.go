package backend

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"agent-team/internal/proc"
)

// Caches lists the build and package caches that a confined worker must be able to write.
// It creates those of installed tools, because a sandbox can grant only a folder that exists.
// Folders that hold a tool's settings or programs, such as ~/.cargo and ~/go/bin, are not among them.
func Caches(env []string) []string {
	home := proc.Getenv(env, "HOME")
	at := func(variable, inHome string) string {
		return cmp.Or(proc.Getenv(env, variable), filepath.Join(home, inHome))
	}
	general := at("XDG_CACHE_HOME", ".cache")
	system := general
	if runtime.GOOS == "darwin" {
		system = filepath.Join(home, "Library", "Caches")
	}
	goPath, cargo, gradle := filepath.SplitList(at("GOPATH", "go"))[0], at("CARGO_HOME", ".cargo"), at("GRADLE_USER_HOME", ".gradle")
	named := func(variable string) string { return proc.Getenv(env, variable) }

	var caches []string
	for _, tool := range []struct {
		program string
		paths   []string
	}{
		{"sh", []string{general, system, named("PIP_CACHE_DIR"), named("UV_CACHE_DIR"), named("YARN_CACHE_FOLDER")}},
		{"go", []string{filepath.Join(goPath, "pkg"), named("GOCACHE"), named("GOMODCACHE")}},
		{"npm", []string{at("npm_config_cache", ".npm")}},
		{"pnpm", []string{filepath.Join(at("XDG_DATA_HOME", ".local/share"), "pnpm", "store")}},
		{"bun", []string{filepath.Join(at("BUN_INSTALL", ".bun"), "install", "cache")}},
		{"cargo", []string{filepath.Join(cargo, "registry"), filepath.Join(cargo, "git"), named("CARGO_TARGET_DIR")}},
		{"gradle", []string{filepath.Join(gradle, "caches"), filepath.Join(gradle, "wrapper"), filepath.Join(gradle, "daemon")}},
		{"mvn", []string{filepath.Join(home, ".m2", "repository")}},
	} {
		for _, path := range tool.paths {
			if filepath.IsAbs(path) && !slices.Contains(caches, path) && provide(path, tool.program, env) {
				caches = append(caches, path)
			}
		}
	}
	return caches
}

// provide reports whether the folder exists, after creating it if the program is installed.
func provide(folder, program string, env []string) bool {
	if _, err := os.Stat(folder); err == nil {
		return true
	}
	_, err := proc.Find(program, "", env)
	return err == nil && os.MkdirAll(folder, 0o700) == nil
}
