package egress

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"agent-team/internal/proc"
)

// notice is the kernel's seccomp_notif: a thread that waits in a system call.
type notice struct {
	id            uint64
	thread, flags uint32
	number        int32
	processor     uint32
	_             uint64
	args          [6]uint64
}

// verdict is the kernel's seccomp_notif_resp.
type verdict struct {
	id    uint64
	value int64
	errno int32 // negated
	flags uint32
}

// errGoOn has the kernel make the call itself. That is safe only where nothing that was judged can change meanwhile.
var errGoOn = errors.New("the call may go on")

// filter answers for one command.
type filter struct {
	*Gate
	listener syscall.RawConn
	// sharesFiles says that two of its processes have had one table of descriptors, as otherwise only threads do.
	sharesFiles atomic.Bool
}

// Filter returns the value of proc.Command.Filter under which the command's connections pass through the Gate.
func (g *Gate) Filter() (*os.File, error) {
	instructions := program(g.limits.HasList)
	if instructions == nil {
		return nil, fmt.Errorf("there is no filter for %s", runtime.GOARCH)
	}
	g.mu.Lock()
	g.callers = map[uint16]bool{}
	g.mu.Unlock()
	return proc.NewFilter(instructions, (&filter{Gate: g}).serve)
}

// serve ends with the command. From then on, the kernel fails each call that it would have asked about.
func (f *filter) serve(listener int) {
	_ = unix.SetNonblock(listener, true) // so that Go waits for it without a thread, and Close ends the wait
	file := os.NewFile(uintptr(listener), "seccomp")
	context.AfterFunc(f.ctx, func() { _ = file.Close() })
	f.listener, _ = file.SyscallConn() // it fails only for a nil file
	_ = f.listener.Read(func(fd uintptr) (done bool) {
		for f.ctx.Err() == nil {
			// The kernel would block a request for a notice when there is none.
			state := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			_, err := unix.Poll(state, 0)
			if errors.Is(err, unix.EINTR) {
				continue
			}
			if state[0].Revents&unix.POLLIN == 0 {
				return false
			}
			var n notice
			if f.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) {
				go f.respond(n)
			}
		}
		return true
	})
}

// ioctl fails when the thread, or the whole command, has gone.
func (f *filter) ioctl(request uintptr, argument unsafe.Pointer) (ok bool) {
	_ = f.listener.Control(func(fd uintptr) {
		errno := unix.EINTR
		for errno == unix.EINTR {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(argument))
		}
		ok = errno == 0
	})
	return ok
}

func (f *filter) respond(n notice) {
	value, err := f.decide(n)
	v := verdict{id: n.id}
	switch errno, isErrno := errors.AsType[unix.Errno](err); {
	case err == nil:
		v.value = int64(value)
	case errors.Is(err, errGoOn):
		v.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case isErrno:
		v.errno = -int32(errno)
	default:
		v.errno = -int32(unix.EPERM)
	}
	f.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&v))
}

func (f *filter) decide(n notice) (int, error) {
	switch {
	case n.number == unix.SYS_CLONE || n.processor != processors[runtime.GOARCH].own:
		f.sharesFiles.Store(true)
		return 0, errGoOn
	case n.number == unix.SYS_SOCKET:
		return 0, judgeSocket(int32(n.args[0]), int32(n.args[1]), int32(n.args[2]))
	}
	c, err := f.open(n)
	if err != nil {
		return 0, err
	}
	defer c.close()
	if n.number == unix.SYS_CONNECT {
		return 0, c.connect()
	}
	return c.send()
}

// judgeSocket allows TCP, UDP and what stays on the machine. Raw sockets, SCTP and the like have other ways to a peer.
func judgeSocket(family, kind, protocol int32) error {
	kind &^= unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK
	switch {
	case family == unix.AF_UNIX, family == unix.AF_NETLINK:
		return errGoOn
	case family != unix.AF_INET && family != unix.AF_INET6:
		return unix.EAFNOSUPPORT
	case kind == unix.SOCK_STREAM && (protocol == 0 || protocol == unix.IPPROTO_TCP),
		kind == unix.SOCK_DGRAM && (protocol == 0 || protocol == unix.IPPROTO_UDP):
		return errGoOn
	}
	return unix.EPROTONOSUPPORT
}
