package egress

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const maxAddressSize = 128

func (c *call) connect() error {
	if c.isAlone && c.family == unix.AF_UNIX && len(c.limits.Sockets()) == 0 {
		return errGoOn // the server then sees who is really calling
	}
	address, err := c.readAddress(c.args[1], uint32(c.args[2]))
	if err != nil {
		return err
	}
	if familyOf(address) != unix.AF_UNSPEC { // which only ends a connection
		address, err = c.judge(address)
	}
	if err != nil {
		return err
	}
	_, err = c.perform(func() (uintptr, unix.Errno) {
		_, _, errno := unix.Syscall(unix.SYS_CONNECT,
			uintptr(c.socket), uintptr(unsafe.Pointer(unsafe.SliceData(address))), uintptr(len(address)))
		return 0, errno
	})
	return err
}

func (c *call) readAddress(at uint64, size uint32) ([]byte, error) {
	if size < 2 || size > maxAddressSize {
		return nil, unix.EINVAL
	}
	return c.read(at, uint64(size))
}

func familyOf(address []byte) uint16 {
	if len(address) < 2 {
		return unix.AF_UNSPEC
	}
	return binary.NativeEndian.Uint16(address)
}

// judge returns the address to use in place of the thread's, or the error of a refusal.
func (c *call) judge(address []byte) ([]byte, error) {
	switch {
	case c.family == unix.AF_UNIX:
		return c.judgeUnix(address)
	case c.isInternet() && c.limits.HasList:
		return c.judgeInternet(address)
	}
	return address, nil
}

func (c *call) judgeInternet(address []byte) ([]byte, error) {
	var field []byte
	switch family := familyOf(address); {
	case family == unix.AF_INET && len(address) >= 8:
		field = address[4:8]
	case family == unix.AF_INET6 && len(address) >= 24:
		field = address[8:24]
	default:
		return nil, unix.EAFNOSUPPORT
	}
	ip, _ := netip.AddrFromSlice(field) // it has one of the two sizes
	asked := netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(address[2:]))
	to, ok := c.route(asked, c.kind == unix.SOCK_DGRAM)
	if !ok {
		return nil, unix.ENETUNREACH
	}
	if to != asked {
		whole := to.Addr().As16()
		copy(field, whole[len(whole)-len(field):])
		binary.BigEndian.PutUint16(address[2:], to.Port())
	}
	if to == c.proxy && c.kind == unix.SOCK_STREAM {
		return address, c.announce()
	}
	return address, nil
}

// route returns where a connection or a datagram really goes, unless it is refused.
func (g *Gate) route(to netip.AddrPort, isDatagram bool) (_ netip.AddrPort, ok bool) {
	ip, port := to.Addr().String(), to.Port()
	g.mu.Lock()
	names := slices.Clone(g.names[to.Addr()])
	g.mu.Unlock()
	isListed := func(name string) bool { return g.lists(name, port) }
	isUpstream := func(s server) bool {
		return s.port == port && (s.host == ip || slices.Contains(names, s.host) || isLocal(s.host) && isLocal(ip))
	}
	switch {
	case !isDatagram && slices.ContainsFunc(g.upstream.servers, isUpstream): // a tool's own settings may name it
		return g.proxy, true
	case g.allows(ip, port), slices.ContainsFunc(names, isListed) && g.mayLeadTo(to.Addr(), port):
		return to, true
	case isDatagram && port == dnsPort:
		return g.nameServer, true
	case isDatagram && len(names) > 0: // a resolver connects to each address that it has found, only to sort them
	case len(names) > 0 && !slices.ContainsFunc(names, isListed):
		g.refuse(names[0], port)
	default:
		g.refuse(ip, port)
	}
	return to, false
}

// announce tells the proxy from which port the command is about to call.
func (c *call) announce() error {
	// Each fails for a socket of the other family, and for one that has a port already.
	_ = unix.Bind(c.socket, &unix.SockaddrInet4{})
	_ = unix.Bind(c.socket, &unix.SockaddrInet6{})
	own, err := unix.Getsockname(c.socket)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch own := own.(type) {
	case *unix.SockaddrInet4:
		c.callers[uint16(own.Port)] = true
	case *unix.SockaddrInet6:
		c.callers[uint16(own.Port)] = true
	}
	return err
}

// judgeUnix knows a socket by its file and not by its path, and returns an address that can name no other file.
func (c *call) judgeUnix(address []byte) ([]byte, error) {
	name := address[2:]
	if familyOf(address) != unix.AF_UNIX || len(name) == 0 {
		return nil, unix.EINVAL
	}
	refused := c.limits.Sockets()
	if name[0] == 0 {
		if slices.Contains(refused, "@"+string(name[1:])) {
			return nil, unix.ECONNREFUSED
		}
		return address, nil
	}
	path, _, _ := bytes.Cut(name, []byte{0})
	file, err := c.find(string(path))
	if err != nil {
		return nil, err
	}
	var found unix.Stat_t
	if err := unix.Fstat(file, &found); err != nil {
		return nil, err
	}
	for _, path := range refused {
		var stat unix.Stat_t
		if unix.Stat(path, &stat) == nil && stat.Dev == found.Dev && stat.Ino == found.Ino {
			return nil, unix.ECONNREFUSED
		}
	}
	return fmt.Appendf(address[:2:2], "/proc/self/fd/%d\x00", file), nil
}

// find opens a path as the thread sees it, which may be from inside a sandbox with mounts of its own.
func (c *call) find(path string) (int, error) {
	const flags = unix.O_PATH | unix.O_CLOEXEC
	// This is how programs reach a socket whose path is too long.
	if rest, isOwn := strings.CutPrefix(path, "/proc/self/"); isOwn {
		return c.hold(unix.Open(c.procPath(rest), flags, 0))
	}
	if !strings.HasPrefix(path, "/") {
		return c.hold(unix.Open(c.procPath("cwd/"+path), flags, 0))
	}
	root, err := c.hold(unix.Open(c.procPath("root"), flags, 0))
	if err != nil {
		return 0, err
	}
	return c.hold(unix.Openat2(root, path, &unix.OpenHow{Flags: flags, Resolve: unix.RESOLVE_IN_ROOT}))
}
