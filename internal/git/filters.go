package git

import (
	"path"
	"slices"
	"strings"
)

// filtersFrom returns the command with the user's filters starting in root, their checkout.
//
// Git starts a filter in the worktree, and unconfined. There "./clean.sh" or "python -m clean" would be a member's
// code. A filter that is told a file's name, by %f or as a process, may open that file, and so stays where it is.
func (c command) filtersFrom(root string, settings []string) command {
	const goThere = `cd "$TEAM_CHECKOUT" || exit; export GIT_WORK_TREE="$PWD"; `
	for _, setting := range settings {
		key, filter, _ := strings.Cut(setting, "\n")
		isPerFile := strings.HasPrefix(key, "filter.") && slices.Contains([]string{".clean", ".smudge"}, path.Ext(key))
		if !isPerFile {
			continue
		}
		if filter != "" && !strings.Contains(filter, "%f") {
			filter = goThere + filter
		}
		c = c.with("TEAM_CHECKOUT=" + root).config(key + "=" + filter) // of several for one key, the last counts
	}
	return c
}
