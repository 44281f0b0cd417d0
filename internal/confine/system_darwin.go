package confine

import (
	"slices"

	"agent-team/internal/proc"
)

// Where tools keep their files on this system.
const (
	userCache  = "~/Library/Caches"
	userData   = "~/Library"
	userConfig = "~/Library/Application Support"
	pnpmConfig = "~/Library/Preferences/pnpm"
)

// sharedTemp is for programs that ignore TMPDIR, as the system's own compilers do.
var sharedTemp = []Place{{Path: "/tmp"}, {Path: "/var/tmp"}, {Path: "/var/folders"}}

// canDeny says that a rule can take back part of what another has allowed.
const canDeny = true

const sandboxExec = "/usr/bin/sandbox-exec"

func probe() error { return proveSeatbelt(sandboxExec) }

// Mechanism names what confines commands, where that is Available.
func Mechanism() string { return "sandbox-exec" }

// restricted relies on one sandbox being unable to start inside another.
func restricted() bool { return Available() != nil }

// enforce finds the program first, so that a missing one is reported as it is without a sandbox.
func enforce(c *proc.Command, grants []string, sight Sight) error {
	program, err := proc.Find(c.Argv[0], c.Dir, c.Env)
	if err != nil {
		return err
	}
	c.Argv = slices.Concat([]string{sandboxExec}, seatbeltArgs(grants, sight), []string{program}, c.Argv[1:])
	return nil
}
