package confine

import (
	"syscall"

	"agent-team/internal/confine/egress"
	"agent-team/internal/proc"
)

const (
	gateMechanism   = "a seccomp filter with a listener"
	gateStandsAlone = true // it needs no ruleset, and an agent's own sandbox starts under it
	elsewhere       = "127.0.0.2:9"
	hostRefused     = syscall.ENETUNREACH
)

// relaySockets are the services that would look up any name for a command, or start a program outside its filter.
var relaySockets = []string{
	"/run/systemd/resolve/io.systemd.Resolve", "/var/run/nscd/socket", "/run/avahi-daemon/socket",
	"/run/dbus/system_bus_socket", "/run/systemd/private",
}

func enforceGate(c *proc.Command, gate *egress.Gate, _ egress.Limits) (err error) {
	c.Filter, err = gate.Filter()
	return err
}
