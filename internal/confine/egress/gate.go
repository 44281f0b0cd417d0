// Package egress decides whom one command may connect to.
//
// A Gate lasts as long as its command. Under a list it serves a proxy and a name server on loopback, which know only
// the listed hosts. The system keeps the command from going round them: on Linux a seccomp filter hands each
// connection to the Gate, and on macOS a profile allows nothing but localhost.
package egress

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"agent-team/internal/glob"
)

// Limits are what a Gate enforces.
type Limits struct {
	HasList bool     // without one, every host may be reached
	Hosts   []string // host[:port], besides localhost
	// Sockets lists the Unix sockets that are refused, an abstract one as @NAME.
	// It is asked at each connection, since an agent may start after the command.
	Sockets func() []string
}

// Gate is the way out for one command.
type Gate struct {
	limits   Limits
	hosts    []glob.Host
	upstream upstream

	ctx   context.Context // ends with the command
	Close context.CancelFunc

	proxy, nameServer netip.AddrPort

	mu      sync.Mutex
	names   map[netip.Addr][]string // under which the name server has given out an address
	callers map[uint16]bool         // the ports from which the command is calling the proxy; nil when they are not known
	asked   []string                // the names that the name server was asked for, as far as they are listed or refused
	refused []string
}

// Open starts what the limits need. The owner's own proxy, if env names one, carries what the Gate lets through.
func Open(limits Limits, env []string) (*Gate, error) {
	g := &Gate{limits: limits, upstream: upstreamOf(env), names: map[netip.Addr][]string{}}
	g.ctx, g.Close = context.WithCancel(context.Background())
	if !limits.HasList {
		return g, nil
	}
	for _, text := range limits.Hosts {
		host, err := glob.ParseHost(text)
		if err == nil { // a bad one allows nothing
			g.hosts = append(g.hosts, host)
		}
	}
	err := g.startProxy()
	if err == nil {
		err = g.startNameServer()
	}
	if err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// lookUp is a variable so that tests need no name server.
var lookUp = func(ctx context.Context, name string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
}

const dnsPort = 53

var (
	loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	ownName  = netip.AddrFrom4([4]byte{127, 0, 1, 1}) // Debian's address for the machine's own name
)

func isLocalhost(address netip.Addr) bool {
	return address == loopback || address == ownName || address == netip.IPv6Loopback() || address.IsUnspecified()
}

// isLocal reports whether a name or an address stands for localhost.
func isLocal(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && isLocalhost(address.Unmap())
}

// Relays lists the ports of localhost that lead to other machines: a name server's, and that of the owner's proxy.
func (g *Gate) Relays() []uint16 {
	ports := []uint16{dnsPort}
	for _, server := range g.upstream.servers {
		if isLocal(server.host) {
			ports = append(ports, server.port)
		}
	}
	return ports
}

func (g *Gate) lists(host string, port uint16) bool {
	return slices.ContainsFunc(g.hosts, func(h glob.Host) bool { return h.Match(host, port) })
}

// allows reports whether the command may reach a name or an address.
func (g *Gate) allows(host string, port uint16) bool {
	return g.lists(host, port) || isLocal(host) && !slices.Contains(g.Relays(), port)
}

// mayLeadTo reports whether a listed name may stand for the address.
// Whoever owns the name could point it at this machine's relays, or at a cloud's service for credentials.
func (g *Gate) mayLeadTo(address netip.Addr, port uint16) bool {
	isRelay := (address.IsLoopback() || address.IsUnspecified()) && slices.Contains(g.Relays(), port)
	return g.lists(address.String(), port) || !isRelay && !address.IsLinkLocalUnicast()
}

// mostRefused bounds what a command that scans addresses can put in a report.
const mostRefused = 50

func (g *Gate) refuse(host string, port uint16) {
	g.note(&g.refused, net.JoinHostPort(host, strconv.Itoa(int(port))))
}

func (g *Gate) note(list *[]string, text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(*list) < mostRefused && !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// Refused lists, sorted, the hosts that the command has asked for in vain.
func (g *Gate) Refused() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	// A resolver that finds no a.example also asks for it under each of the machine's search domains.
	isSearched := func(host string) bool {
		return !strings.Contains(host, ":") &&
			slices.ContainsFunc(g.asked, func(name string) bool { return strings.HasPrefix(host, name+".") })
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(g.refused)), isSearched)
}
