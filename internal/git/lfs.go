package git

import (
	"context"
	"strings"

	"agent-team/internal/proc"
)

// privateStorage is shell that goes before the user's LFS filter. The filter stores every file that git compares, so
// "git status" dies where it cannot write its storage. There it gets a storage in TMPDIR. It finds the owner's
// objects as it does those of a repository that this one borrows from: in lfs/, beside an alternate object folder.
const privateStorage = `own=$(git config lfs.storage || echo lfs)
case $own in /*) ;; *) own=$(git rev-parse --path-format=absolute --git-common-dir)/$own ;; esac
if probe=$(mkdir -p "$own/tmp" 2>/dev/null && mktemp "$own/tmp/XXXXXX" 2>/dev/null); then
	rm "$probe"
elif private=$(mktemp -d "${TMPDIR:-/tmp}/lfs-XXXXXX"); then
	mkdir "$private/objects"
	ln -s "$own" "$private/lfs"
	export GIT_ALTERNATE_OBJECT_DIRECTORIES="$private/objects"
	export GIT_CONFIG_PARAMETERS="$GIT_CONFIG_PARAMETERS$(git rev-parse --sq-quote "lfs.storage=$private/storage")"
	trap 'rm -rf "$private"' EXIT
fi
`

// WithReadOnlyLFS returns env with a setting under which git works in a repository whose LFS storage it cannot write.
// It changes nothing where the storage is writable, or where the repository at dir has no LFS filter.
func WithReadOnlyLFS(dir string, env []string) []string {
	const key, variable = "filter.lfs.process", "GIT_CONFIG_PARAMETERS"
	if _, err := proc.Find("git-lfs", "", env); err != nil {
		return env
	}
	filter, err := command{dir: dir, env: env}.line(context.Background(), "config", key)
	if err != nil || filter == "" {
		return env
	}
	// On one line, since some agents drop a variable that has several.
	script := strings.NewReplacer("then\n\t", "then ", "\n\t", "; ", "\n", "; ").Replace(privateStorage) + filter
	setting := "'" + key + "'='" + strings.ReplaceAll(script, `'`, `'\''`) + "'"
	return proc.Setenv(env, variable+"="+strings.TrimSpace(proc.Getenv(env, variable)+" "+setting))
}
