package cli

import (
	"runtime"
	"unsafe"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"
)

// nolandlock has every later command of the scenario see a kernel without Landlock, as in an old container.
func noLandlock(ts *testscript.TestScript, _ bool, _ []string) {
	withholdCall(ts, unix.SYS_LANDLOCK_CREATE_RULESET)
}

// nolistener takes away what a filter's listener needs, as a container's default profile does.
func noListener(ts *testscript.TestScript, _ bool, _ []string) {
	withholdCall(ts, unix.SYS_PIDFD_GETFD)
}

func withholdCall(ts *testscript.TestScript, number uint32) {
	runtime.LockOSThread() // for good, so that the thread and its filter end with the scenario
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the system call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: number, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	ts.Check(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		ts.Check(errno)
	}
}
