package egress

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"

	"agent-team/internal/glob"
)

// What is used here of DNS's wire format.
const (
	dnsHeaderSize = 12
	dnsMaxSize    = 512
	dnsAnswerSize = 28 // of an IPv6 address

	typeA    = 1
	typeAAAA = 28

	codeFailed     = 2
	codeNoSuchName = 3
)

// startNameServer serves programs that know nothing of proxies, such as a database's client.
// No question about another name leaves the machine, since a name can carry a secret.
func (g *Gate) startNameServer() error {
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(loopback, 0)))
	if err != nil {
		return err
	}
	g.nameServer = netip.AddrPortFrom(loopback, uint16(conn.LocalAddr().(*net.UDPAddr).Port))
	context.AfterFunc(g.ctx, func() { _ = conn.Close() })
	go func() {
		for {
			query := make([]byte, dnsMaxSize)
			size, from, err := conn.ReadFromUDPAddrPort(query)
			if err != nil {
				return
			}
			go func() {
				if reply := g.answer(query[:size]); reply != nil {
					_, _ = conn.WriteToUDPAddrPort(reply, from) // whoever misses it asks again
				}
			}()
		}
	}()
	return nil
}

// question returns the name and the type that a query asks for, and where that part of it ends.
func question(query []byte) (name string, kind uint16, end int, ok bool) {
	var labels []string
	at := dnsHeaderSize
	for at < len(query) && query[at] != 0 {
		next := at + 1 + int(query[at])
		if next > len(query) {
			return "", 0, 0, false
		}
		labels = append(labels, string(query[at+1:next]))
		at = next
	}
	end = at + 5
	if end > len(query) {
		return "", 0, 0, false
	}
	return strings.ToLower(strings.Join(labels, ".")), binary.BigEndian.Uint16(query[at+1:]), end, true
}

// answer returns nil for what is no query.
func (g *Gate) answer(query []byte) []byte {
	name, kind, end, ok := question(query)
	if !ok {
		return nil
	}
	var addresses []netip.Addr
	var code byte
	if kind == typeA || kind == typeAAAA {
		addresses, code = g.resolve(name)
	}
	const isReply, recurses = 0x81, 0x80
	reply := []byte{query[0], query[1], isReply, recurses | code, 0, 1, 0, 0, 0, 0, 0, 0}
	reply = append(reply, query[dnsHeaderSize:end]...)
	for _, address := range addresses {
		if address.Is4() != (kind == typeA) || len(reply)+dnsAnswerSize > dnsMaxSize {
			continue
		}
		// The question's name and type, the class of the internet, a life of one minute, and the address.
		reply = append(reply, 0xc0, dnsHeaderSize, 0, byte(kind), 0, 1, 0, 0, 0, 60, 0, byte(address.BitLen()/8))
		reply = append(reply, address.AsSlice()...)
		reply[7]++ // the count of answers
	}
	return reply
}

// resolve looks up a name that is listed, or is that of the owner's proxy, and remembers what it stands for.
func (g *Gate) resolve(name string) (addresses []netip.Addr, code byte) {
	if !glob.IsHostName(name) {
		return nil, codeNoSuchName
	}
	g.note(&g.asked, name)
	isListed := slices.ContainsFunc(g.hosts, func(h glob.Host) bool { return h.MatchName(name) })
	isProxy := slices.ContainsFunc(g.upstream.servers, func(s server) bool { return s.host == name })
	if !isListed && !isProxy && !isLocal(name) {
		g.note(&g.refused, name)
		return nil, codeNoSuchName
	}
	found, err := lookUp(g.ctx, name)
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
		return nil, codeNoSuchName
	}
	if err != nil {
		return nil, codeFailed
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, address := range found {
		address = address.Unmap()
		addresses = append(addresses, address)
		if !slices.Contains(g.names[address], name) {
			g.names[address] = append(g.names[address], name)
		}
	}
	return addresses, 0
}
