package confine

import (
	"slices"
	"syscall"

	"agent-team/internal/confine/egress"
	"agent-team/internal/proc"
)

const (
	gateMechanism   = "sandbox-exec's limit on connections"
	gateStandsAlone = false         // it is part of our profile, and one sandbox cannot start inside another
	elsewhere       = "192.0.2.1:9" // set aside for documentation, so no machine has it
	hostRefused     = syscall.EPERM
)

// relaySockets are the services that would look up any name for a command.
var relaySockets = []string{"/private/var/run/mDNSResponder"}

// enforceGate adds to the command's profile. Only the proof comes without one.
func enforceGate(c *proc.Command, gate *egress.Gate, limits egress.Limits) error {
	if c.Argv[0] != sandboxExec {
		c.Argv = slices.Concat([]string{sandboxExec}, seatbeltArgs(nil, Sight{}), c.Argv)
	}
	c.Argv = withConnectionRules(c.Argv, limits, gate.Relays())
	return nil
}
