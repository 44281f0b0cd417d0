package git

import (
	"strings"

	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// NoPushConfig is the text of the file that NoPush needs. Only the commands that push read these keys, and
// they die of the values before they look at a flag, a remote or a hook. Fetching is not affected.
const NoPushConfig = `[push]
	recurseSubmodules = "agent-team lets no member or gate push"
	gpgSign = "agent-team lets no member or gate push"
`

// refusedURL names a remote helper that does not exist, which git then quotes in its error.
const refusedURL = "agent-team-does-not-push::"

// scratchURLs are where a project's own tests push to.
var scratchURLs = []string{"/", ".", "file://", "http://127.0.0.1:", "http://localhost:"}

// NoPush returns env with settings under which no push from this repository or its worktrees works.
// Any other repository may push to a path or to loopback, but not to this one. configFile holds NoPushConfig.
func (r *Repo) NoPush(env []string, configFile string) []string {
	// One variable, unlike GIT_CONFIG_COUNT's, which some agents overwrite or filter by name.
	const variable = "GIT_CONFIG_PARAMETERS"
	settings := proc.Getenv(env, variable)
	set := func(key, value string) { settings += " " + sanitize.ShellWord(key) + "=" + sanitize.ShellWord(value) }

	pattern := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(r.CommonDir)
	set("includeIf.gitdir:"+pattern+".path", configFile)
	set("includeIf.gitdir:"+pattern+"/.path", configFile)
	// The longest prefix that matches a URL decides.
	for _, prefix := range []string{"", r.Root, r.CommonDir, "file://" + r.Root, "file://" + r.CommonDir} {
		set("url."+refusedURL+".pushInsteadOf", prefix)
	}
	for _, prefix := range scratchURLs {
		set("url."+prefix+".pushInsteadOf", prefix)
	}
	return proc.Setenv(env, variable+"="+strings.TrimSpace(settings))
}
