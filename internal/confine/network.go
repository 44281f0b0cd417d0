package confine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agent-team/internal/confine/egress"
	"agent-team/internal/proc"
)

// Network is the list of hosts that a command may reach, besides localhost. A nil one is the open network.
type Network struct {
	Hosts []string // host[:port], with * for any text
}

// Only returns the network that has these hosts.
func Only(hosts ...string) *Network { return &Network{Hosts: hosts} }

// Reaching returns a copy of the policy that may reach hosts too. An open network stays open.
func (p Policy) Reaching(hosts ...string) *Policy {
	if p.Network != nil {
		p.Network = Only(slices.Concat(p.Network.Hosts, hosts)...)
	}
	return &p
}

// Within returns a copy of the policy that reaches only what both its own list and this one allow.
func (p Policy) Within(hosts []string) *Policy {
	if p.Network != nil {
		both := slices.Concat(covered(p.Network.Hosts, hosts), covered(hosts, p.Network.Hosts))
		hosts = slices.Compact(slices.Sorted(slices.Values(both)))
	}
	p.Network = Only(hosts...)
	return &p
}

// covered returns the entries of one list that allow nothing which some entry of the other does not.
func covered(entries, other []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		return !slices.ContainsFunc(other, func(wider string) bool {
			same, _ := path.Match(wider, entry) // an address in brackets is no pattern, and covers only itself
			anyPort, _ := path.Match(wider+":*", entry)
			return wider == entry || !strings.HasPrefix(wider, "[") && (same || anyPort)
		})
	})
}

// Refusals collects the hosts that were refused under a policy or any copy of it, whichever list refused them.
// A nil one collects nothing.
type Refusals struct {
	mu    sync.Mutex
	hosts []string
}

// Hosts lists, sorted, those of the commands that have ended.
func (r *Refusals) Hosts() []string {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(r.hosts)))
}

func (r *Refusals) add(hosts []string) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hosts = append(r.hosts, hosts...)
}

// CanLimitConnections reports why this machine can neither enforce a list of hosts nor refuse a socket, or nil.
var CanLimitConnections = sync.OnceValue(proveGate)

// ConnectionsGap reports why the connections of a command under this policy cannot be limited, or nil.
func (p Policy) ConnectionsGap() error {
	if p.Unenforced && !gateStandsAlone {
		return errors.New("on macOS that takes team's own sandbox, in which this one does not run")
	}
	return CanLimitConnections()
}

// limitConnections puts a gate before the command, if it needs one and can have one.
// Whether a run may go on without it is decided, and said, before the run's first command.
func (p Policy) limitConnections(c *proc.Command) (release func(), err error) {
	env := c.Env
	limits := egress.Limits{HasList: p.Network != nil, Sockets: func() []string { return p.refusedSockets(env) }}
	if !limits.HasList && len(limits.Sockets()) == 0 || p.ConnectionsGap() != nil {
		return func() {}, nil
	}
	if limits.HasList {
		limits.Hosts = p.Network.Hosts
	}
	return gated{limits, p.Refused}.Prepare(c)
}

// gated is the proc.Guard that limits connections.
type gated struct {
	limits  egress.Limits
	refused *Refusals
}

func (g gated) Prepare(c *proc.Command) (release func(), err error) {
	gate, err := egress.Open(g.limits, c.Env)
	if err != nil {
		return nil, err
	}
	if err := enforceGate(c, gate, g.limits); err != nil {
		gate.Close()
		return nil, err
	}
	c.Env = gate.Env(c.Env)
	return func() {
		if c.Filter != nil {
			_ = c.Filter.Close()
		}
		gate.Close()
		g.refused.add(gate.Refused())
	}, nil
}

// proveGate has a process under the empty list try localhost, another address and a refused socket.
func proveGate() error {
	dir, err := makeTemp(nil)
	if err != nil {
		return fmt.Errorf("the limit on connections could not be tried (%w)", err)
	}
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "socket")
	var addresses []string
	for _, place := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", socket}} {
		listener, err := net.Listen(place[0], place[1])
		if err != nil {
			return fmt.Errorf("the limit on connections could not be tried (%w)", err)
		}
		defer listener.Close()
		addresses = append(addresses, place[0]+" "+listener.Addr().String())
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	guard := gated{limits: egress.Limits{HasList: true, Sockets: func() []string { return []string{socket} }}}
	results, err := proc.TryConnecting(ctx, guard, append(addresses, "udp "+elsewhere)...) // which sends nothing
	switch {
	case err != nil:
		return fmt.Errorf("%s does not work here (%w)", gateMechanism, err)
	case results[0] != proc.Connected:
		return fmt.Errorf("%s does not work here: it refused localhost (%s)", gateMechanism, lastClause(results[0]))
	case results[1] == proc.Connected:
		return fmt.Errorf("%s allowed a socket that it was told to refuse", gateMechanism)
	case lastClause(results[2]) != hostRefused.Error():
		return fmt.Errorf("%s allowed a host that it was told to refuse", gateMechanism)
	}
	return nil
}

// lastClause leaves out the port, so that a warning is the same each time.
func lastClause(failure string) string {
	return strings.TrimSpace(failure[strings.LastIndexByte(failure, ':')+1:])
}
