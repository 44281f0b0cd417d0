package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"agent-team/internal/proc"
)

// The variables that name pnpm's store. Each version reads one of them.
const (
	storeUpTo10 = "npm_config_store_dir"
	storeFrom11 = "pnpm_config_store_dir"
)

var pnpm = tool{"pnpm", "pnpm-lock.yaml"}

// storeSettings are where the user can have chosen a store, for the versions that read each variable.
var storeSettings = map[string][]setting{
	storeUpTo10: {{"~/.npmrc", "store-dir"}, {pnpmConfig + "/rc", "store-dir"}},
	storeFrom11: {{pnpmConfig + "/config.yaml", "storeDir"}},
}

// WithPnpmStore returns env with the store named that pnpm uses in the checkout at dir.
//
// Left to itself, pnpm takes the first place to which it can make a hard link. For a confined command that is the
// project's own folder, and pnpm refuses a node_modules that was filled from another store.
func WithPnpmStore(env []string, dir string) []string {
	if !pnpm.isUsed(env, []string{dir}) {
		return env
	}
	variables := []string{storeUpTo10, storeFrom11}
	if exists(filepath.Join(dir, "package-lock.json")) && !exists(filepath.Join(dir, pnpm.lockFile)) {
		variables = []string{storeFrom11} // npm would warn of the other in every command
	}
	recorded := recordedStore(dir)
	home := proc.Getenv(env, "HOME")
	for _, variable := range variables {
		store := cmp.Or(
			proc.Getenv(env, variable),
			proc.Getenv(env, strings.ToUpper(variable)),
			recorded,
			firstSetting(env, storeSettings[variable]),
			filepath.Join(pnpmHome(env), "store"),
		)
		// For a path that starts with ~, pnpm tries hard links too. For a relative one it does not.
		if absolute := expand(store, home); absolute != "" {
			env = proc.Setenv(env, variable+"="+absolute)
		}
	}
	return env
}

func pnpmHome(env []string) string {
	return cmp.Or(proc.Getenv(env, "PNPM_HOME"), followXDG(env, userData+"/pnpm"))
}

// recordedStore returns the store from which the checkout's node_modules was filled, or "". The store will be
// writable and a member may have written the record, so only a folder that has the layout of a store is believed.
func recordedStore(dir string) string {
	recorded := readSetting(filepath.Join(dir, "node_modules", ".modules.yaml"), "storeDir")
	if !filepath.IsAbs(recorded) {
		return ""
	}
	store, version := filepath.Split(filepath.Clean(recorded))
	store = filepath.Clean(store)
	if !regexp.MustCompile(`^v\d+$`).MatchString(version) || within(resolve(store), resolve(dir)) {
		return ""
	}
	if !exists(filepath.Join(store, version, "files")) {
		return ""
	}
	return store
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
