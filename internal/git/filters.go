package git

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/proc"
)

// Git starts a filter in the worktree, and unconfined. There "./clean.sh" or "python -m clean" would be a member's
// code, so the user's filters start in their own checkout. Git hands them the content, and promises no file on disk.

// settingsThatRun returns the settings that name a hook or a filter, each as its key, a line break and its value.
func (c command) settingsThatRun(ctx context.Context) ([]string, error) {
	settings, err := c.list(ctx, "config", "-z", "--get-regexp", `^(hook|filter)\.`)
	if answeredNo(err) {
		return nil, nil
	}
	return settings, err
}

// filtersFrom returns the command with the filters among the settings taking their code from root, the user's checkout.
func (c command) filtersFrom(root string, settings []string) command {
	for _, setting := range settings {
		key, filter, _ := strings.Cut(setting, "\n")
		isCommand := slices.Contains([]string{".clean", ".smudge", ".process"}, path.Ext(key))
		if isCommand && strings.HasPrefix(key, "filter.") {
			c = c.config(key + "=" + safeFilter(key, filter)) // of several for one key, the last counts
		}
	}
	return c.with("TEAM_CHECKOUT="+root, "TEAM_PATH="+pathFrom(root, proc.Getenv(c.env, "PATH")))
}

// pathFrom returns the search path with its relative folders starting from root.
func pathFrom(root, search string) string {
	folders := filepath.SplitList(search)
	for i, folder := range folders {
		if !filepath.IsAbs(folder) {
			folders[i] = filepath.Join(root, folder)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

const (
	goToCheckout = `cd "$TEAM_CHECKOUT" || exit; export GIT_WORK_TREE="$PWD"; `
	// makeFolder makes one that no member can write, for as long as the filter runs.
	makeFolder = `team_dir=$(mktemp -d "$GIT_DIR/team-filter-XXXXXX") || exit; trap 'rm -rf "$team_dir"' EXIT; `
	usersPath  = `export PATH="$TEAM_PATH"; `

	// lfsApart starts git-lfs in an empty folder. In the checkout it would cut a file short where the user's version is
	// small. In a worktree, or with its index, it would call the server that a member names in .lfsconfig.
	lfsApart = makeFolder + usersPath + `cd "$team_dir" || exit; export GIT_WORK_TREE="$PWD"; unset GIT_INDEX_FILE; `
)

// safeFilter returns the shell that takes the place of a filter. On the user's own files it runs as git would run it.
func safeFilter(key, filter string) string {
	if filter == "" {
		return ""
	}
	return `if [ . -ef "$TEAM_CHECKOUT" ]; then ` + filter + "\nexit; fi; " + awayFromCheckout(key, filter)
}

// awayFromCheckout returns the shell that runs a filter on files which a member may have written.
func awayFromCheckout(key, filter string) string {
	onCopy := strings.NewReplacer("%%", "%%", "%f", `"$TEAM_COPY"`).Replace(filter)
	isProcess := path.Ext(key) == ".process" // for which git does not fill in %f
	wrapsLFS := strings.HasPrefix(key, "filter.lfs.") || strings.Contains(filter, "git-lfs")
	switch program := storesFiles(filter); {
	case program == "lfs":
		return lfsApart + filter
	case program == "annex":
		return usersPath + filter
	case isProcess && wrapsLFS: // the wrapper could be found only in the checkout
		return lfsApart + "git-lfs filter-process"
	case isProcess || onCopy == filter:
		return goToCheckout + filter
	case wrapsLFS:
		return goToCheckout + copyInput + onCopyOfInput(onCopy)
	}
	return goToCheckout + copyInput + fmt.Sprintf(byName, filter) + onCopyOfInput(onCopy)
}

// storingFilter matches git-lfs or git-annex, from PATH or by an absolute path, with nothing but plain words.
var storingFilter = lazy.Regexp(`^(?:env )?(?:GIT_\w+=\w* )*` +
	`(?:["']?(?:/[\w./@+-]*/)?|"/[\w./@+ -]*/|'/[\w./@+ -]*/)git[- ](lfs|annex)["']?(?: [\w %-]*)?$`)

// storesFiles returns "lfs" or "annex" for a filter of that program, and otherwise "". Both look at the file on disk,
// so in the checkout they would take the user's version for the member's. They run no code from their folder.
func storesFiles(filter string) string {
	match := storingFilter.FindStringSubmatch(filter)
	if match == nil {
		return ""
	}
	return match[1]
}

// copyInput saves what a filter that takes %f is to convert. The copy keeps only the extension of its name, and has
// no neighbour, so that no tool loads a member's file as its settings or its code.
const copyInput = makeFolder + `team_name=%f
team_base=${team_name##*/}
export TEAM_COPY="$team_dir/file"
case $team_base in *.*) TEAM_COPY=$TEAM_COPY.${team_base##*.} ;; esac
cat >"$TEAM_COPY" || exit
`

// byName runs the filter with the file's real name, on which its output may depend, and exits with its result.
// It goes on if the name could pass for an option. It also goes on if the filter has read none of its input, since
// that one has looked for the file on disk, and found the user's version.
const byName = `if [ "${team_name#-}" = "$team_name" ]; then
	cat "$TEAM_COPY" | {
		( %s
		) >"$team_dir/out" 2>"$team_dir/err"
		team_status=$?
		cat >"$team_dir/unread" && exit $team_status
	}
	team_status=$?
	if [ $(wc -c <"$team_dir/unread") -lt $(wc -c <"$TEAM_COPY") ]; then
		cat "$team_dir/err" >&2
		cat "$team_dir/out" && exit $team_status
		exit
	fi
fi
`

// onCopyOfInput uses a subshell, so that the copy is removed even after a filter that begins with exec.
func onCopyOfInput(filter string) string { return "( " + filter + "\n) <\"$TEAM_COPY\"" }
