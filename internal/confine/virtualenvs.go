package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/proc"
)

// standInName is the folder in the owner's cache that serves as a command's whole cache, where the real one holds
// virtualenvs. A system that can only allow must then keep the top of the real one read-only.
const standInName = "agent-team"

// ownersCache is the owner's own cache folder, also for an environment that names the stand-in.
func ownersCache(env []string) string {
	return strings.TrimSuffix(cacheHome(env), "/"+standInName)
}

// virtualenvsOf lists the existing folders in which Poetry keeps the owner's virtualenvs. The owner runs their
// programs unconfined, so they are never writable, though they lie in a cache.
func virtualenvsOf(env []string) (folders []string) {
	const config = userConfig + "/pypoetry/config.toml"
	moved := cmp.Or(proc.Getenv(env, "POETRY_CACHE_DIR"), firstSetting(env, []setting{{config, "cache-dir"}}))
	named := []string{
		proc.Getenv(env, "POETRY_VIRTUALENVS_PATH"), firstSetting(env, []setting{{config, "path"}}),
		cmp.Or(moved, ownersCache(env)+"/pypoetry") + "/virtualenvs",
	}
	for _, folder := range named {
		folder = expand(folder, proc.Getenv(env, "HOME"))
		if exists(folder) {
			folders = append(folders, resolve(folder))
		}
	}
	return folders
}

// without returns the grant of a cache, or else all in it but the sealed folders.
func without(sealed []string, grant string) []string {
	if canDeny || holds(grant, sealed) == "" {
		return []string{grant}
	}
	return Sight{Hidden: sealed}.allowedIn(grant)
}

// withStandInCache returns env with a cache in which new folders can be made, if the real one is not such.
// Its links lead to the caches that the owner has.
func withStandInCache(env []string) []string {
	real := expand(ownersCache(env), proc.Getenv(env, "HOME"))
	if canDeny || real == "" || holds(resolve(real), virtualenvsOf(env)) == "" {
		return env
	}
	standIn := filepath.Join(real, standInName)
	create(standIn, false)
	entries, _ := os.ReadDir(real)
	for _, entry := range entries {
		if name := entry.Name(); name != standInName && name != "pypoetry" {
			_ = os.Symlink(filepath.Join("..", name), filepath.Join(standIn, name)) // most are there already
		}
	}
	return proc.Setenv(env, "XDG_CACHE_HOME="+standIn)
}

// WithOwnVirtualenv returns env in which Poetry makes a worktree's virtualenv in that worktree.
func WithOwnVirtualenv(env []string) []string {
	if len(virtualenvsOf(env)) == 0 {
		return env
	}
	return proc.Setenv(env, "POETRY_VIRTUALENVS_IN_PROJECT=true")
}
