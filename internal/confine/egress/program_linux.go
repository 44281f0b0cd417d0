package egress

import (
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// processor is how seccomp knows the calls of a machine's own programs, and of its 32-bit ones.
type processor struct {
	own, narrow uint32
	// The numbers of the narrow socket, connect, setsockopt, sendto, sendmsg, sendmmsg and socketcall.
	narrowNetwork []uint32
}

var processors = map[string]processor{
	"amd64": {unix.AUDIT_ARCH_X86_64, unix.AUDIT_ARCH_I386, []uint32{359, 362, 366, 369, 370, 345, 102}},
	"arm64": {unix.AUDIT_ARCH_AARCH64, unix.AUDIT_ARCH_ARM, []uint32{281, 283, 294, 290, 296, 374}},
}

const (
	narrowClone = 120        // on both processors
	firstX32    = 0x40000000 // from here on, amd64 has each call a second time
)

// Where a program finds the parts of a call. An argument has two words, and the low one is first.
const numberAt, processorAt, argumentsAt = 0, 4, 16

// code is part of a seccomp program.
type code = []unix.SockFilter

func load(offset uint32) code {
	return code{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func argument(n uint32) code { return load(argumentsAt + 8*n) }

func give(action uint32) code { return code{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

// when runs the body, which must end in give, if the loaded word passes the test.
func when(test uint16, value uint32, body ...code) code {
	all := slices.Concat(body...)
	return append(code{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(all))}}, all...)
}

func is(value uint32, body ...code) code { return when(unix.BPF_JEQ, value, body...) }

func isAny(values []uint32, body code) (all code) {
	for _, value := range values {
		all = append(all, is(value, body)...)
	}
	return all
}

// program asks the Gate about each call that names a peer, and takes away the ways to do that unseen.
// A 32-bit program gets no network at all. It returns nil for a processor that is not known here.
func program(hasList bool) code {
	cpu, known := processors[runtime.GOARCH]
	if !known {
		return nil
	}
	allow, ask := give(unix.SECCOMP_RET_ALLOW), give(unix.SECCOMP_RET_USER_NOTIF)
	fail := func(errno unix.Errno) code { return give(unix.SECCOMP_RET_ERRNO | uint32(errno)) }
	missing := fail(unix.ENOSYS) // programs have another way for a kernel that lacks the call

	// io_uring connects and sends without a system call.
	both := isAny([]uint32{unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER}, missing)
	own := slices.Concat(when(unix.BPF_JGE, firstX32, missing), is(unix.SYS_CONNECT, ask))
	narrow := isAny(cpu.narrowNetwork, missing)
	if hasList {
		// The Gate must hear of two processes that share their descriptors. The flags of clone3 cannot be seen here.
		clone := slices.Concat(argument(0),
			when(unix.BPF_JSET, unix.CLONE_THREAD, allow), when(unix.BPF_JSET, unix.CLONE_FILES, ask), allow)
		both = append(both, is(unix.SYS_CLONE3, missing)...)
		narrow = append(narrow, is(narrowClone, clone)...)
		// TCP's fast open connects as it sends.
		fastOpen := when(unix.BPF_JSET, unix.MSG_FASTOPEN, fail(unix.EOPNOTSUPP))
		// These options send a packet by way of another host.
		routes := []uint32{unix.IPV6_RTHDR, unix.IPV6_2292PKTOPTIONS}
		own = slices.Concat(own,
			is(unix.SYS_CLONE, clone),
			is(unix.SYS_SOCKET, ask),
			is(unix.SYS_SENDTO, argument(3), fastOpen, argument(4), is(0, load(argumentsAt+8*4+4), is(0, allow), ask), ask),
			is(unix.SYS_SENDMSG, argument(2), fastOpen, ask),
			is(unix.SYS_SENDMMSG, argument(3), fastOpen, ask),
			is(unix.SYS_SETSOCKOPT, argument(1),
				is(unix.SOL_IP, argument(2), is(unix.IP_OPTIONS, fail(unix.EPERM)), allow),
				is(unix.SOL_IPV6, argument(2), isAny(routes, fail(unix.EPERM)), allow),
				allow))
	}
	return slices.Concat(load(processorAt),
		is(cpu.own, load(numberAt), both, own, allow),
		is(cpu.narrow, load(numberAt), both, narrow, allow),
		missing)
}
