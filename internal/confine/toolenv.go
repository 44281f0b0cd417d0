package confine

import (
	"path/filepath"

	"agent-team/internal/proc"
)

// ToolEnv returns env with the variables that package managers need in a confined command in dir.
// Programs that they download go to the cache, and not beside those that the user runs from PATH.
func ToolEnv(env []string, dir string) []string {
	env = withStandInCache(WithOwnVirtualenv(env))
	home := proc.Getenv(env, "HOME")
	cache := expand(cacheHome(env), home)
	if cache == "" {
		return env
	}
	if pnpm.isUsed(env, []string{dir}) {
		// It keeps the versions of itself that projects pin in its home. The store is named first, to stay where it is.
		env = proc.Setenv(WithPnpmStore(env, dir), "PNPM_HOME="+filepath.Join(cache, "pnpm-home"))
	}
	// uv looks for its Pythons in one folder only, so one that the user has stays in use, read-only.
	const pythons = "UV_PYTHON_INSTALL_DIR"
	own := expand(followXDG(env, "~/.local/share/uv/python"), home)
	if !proc.AnySet(env, pythons) && !exists(own) && uv.isUsed(env, nil) {
		env = proc.Setenv(env, pythons+"="+filepath.Join(cache, "uv-python"))
	}
	return env
}
