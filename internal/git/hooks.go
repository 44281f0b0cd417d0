package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The user's hooks run the project's own code, which a member may have written. So no command of a Repo runs one.
// Those of a commit and of a push are rehearsed in a worktree, where they can be confined.

// CommitHooks are the hooks of git commit.
var CommitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}

// PushHook is the hook of git push.
const PushHook = "pre-push"

// hooks is what is known of the user's.
type hooks struct {
	git    command  // with them switched on, for asking where they are
	events []string // those for which git's settings name a hook, besides any in the folder
}

// disableNamedHooks returns the command without the hooks that these settings name, as they can from git 2.54.
// Git runs those whatever core.hooksPath says.
func disableNamedHooks(user command, settings []string) (command, hooks) {
	found := hooks{git: user}
	for _, setting := range settings {
		key, event, _ := strings.Cut(setting, "\n")
		if hook, namesOne := strings.CutSuffix(key, ".event"); namesOne && strings.HasPrefix(key, "hook.") {
			user = user.config(hook + ".enabled=false")
			found.events = append(found.events, event)
		}
	}
	return user, found
}

// dir is the folder of the hooks. A setting that names a relative one means that of the user's checkout.
func (h hooks) dir(ctx context.Context) (string, error) {
	return h.git.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
}

// HasHook reports whether the user has a hook for any of the events.
func (r *Repo) HasHook(ctx context.Context, events ...string) (bool, error) {
	dir, err := r.hooks.dir(ctx)
	return slices.ContainsFunc(events, func(event string) bool {
		info, missing := os.Stat(filepath.Join(dir, event))
		return missing == nil && info.Mode()&0o111 != 0 || slices.Contains(r.hooks.events, event)
	}), err
}
