package claude

import (
	"strconv"

	"agent-team/internal/proc"
)

// The variables that limit a command, in milliseconds. The CLI raises the second to the first.
const (
	usualTimeout   = "BASH_DEFAULT_TIMEOUT_MS"
	longestTimeout = "BASH_MAX_TIMEOUT_MS"
)

// allowLongCommands gives a command the time that it has as a gate, unless the owner has chosen a limit.
// The CLI's own is two minutes, after which it kills the command, since nothing may run in the background.
func (c *call) allowLongCommands() {
	if proc.AnySet(c.account.env, usualTimeout) {
		return
	}
	limit := c.CommandLimit().Milliseconds()
	owners, err := strconv.ParseInt(proc.Getenv(c.account.env, longestTimeout), 10, 64)
	if err == nil && owners > 0 {
		limit = min(limit, owners)
	}
	c.launch.Env = append(c.launch.Env, usualTimeout+"="+strconv.FormatInt(limit, 10))
}
