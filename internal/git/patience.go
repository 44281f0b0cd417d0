package git

import (
	"context"
	"fmt"
	"time"
)

// remotePatience is how long a remote may say nothing. Git itself would wait for ever.
const remotePatience = 2 * time.Minute

// impatient returns the command and the context for a subcommand, under which one that reaches a remote gives up.
// A transfer may take any time as long as it moves, which only HTTP can tell. A list of refs has a deadline.
func (c command) impatient(ctx context.Context, subcommand string) (command, context.Context, context.CancelFunc) {
	if subcommand == "ls-remote" || subcommand == "fetch" || subcommand == "push" {
		c = c.config("http.lowSpeedLimit=1", fmt.Sprint("http.lowSpeedTime=", remotePatience.Seconds()))
	}
	if subcommand != "ls-remote" {
		return c, ctx, func() {}
	}
	silent := fmt.Errorf("the remote did not answer within %s", remotePatience)
	ctx, cancel := context.WithTimeoutCause(ctx, remotePatience, silent)
	return c, ctx, cancel
}
