package proc

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// filterSize is the size of one instruction of a seccomp program.
const filterSize = int(unsafe.Sizeof(unix.SockFilter{}))

// NewFilter returns the value of Command.Filter for a seccomp program. Once the command has started, serve is called
// with the descriptor on which the program's notifications arrive.
// The caller closes the file when the command has ended.
func NewFilter(program []unix.SockFilter, serve func(listener int)) (*os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := pair[0], os.NewFile(uintptr(pair[1]), "filter")
	_, err = unix.Write(ours, unsafe.Slice((*byte)(unsafe.Pointer(&program[0])), len(program)*filterSize))
	if err != nil {
		return nil, errors.Join(err, unix.Close(ours), theirs.Close())
	}
	go func() {
		listener, started := receiveListener(ours)
		_ = unix.Close(ours)
		if started {
			serve(listener)
		}
	}()
	return theirs, nil
}

func receiveListener(socket int) (listener int, ok bool) {
	control := make([]byte, unix.CmsgSpace(4))
	for {
		_, size, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		messages, _ := unix.ParseSocketControlMessage(control[:size]) // a supervisor that failed sends none
		if len(messages) == 0 {
			return 0, false
		}
		files, _ := unix.ParseUnixRights(&messages[0])
		if len(files) == 0 {
			return 0, false
		}
		return files[0], true
	}
}

// enterFilter binds this thread by the program that waits in filterFD.
func enterFilter() (listener int, err error) {
	syscall.CloseOnExec(filterFD)
	program := make([]unix.SockFilter, unix.BPF_MAXINSNS)
	size, err := unix.Read(filterFD, unsafe.Slice((*byte)(unsafe.Pointer(&program[0])), len(program)*filterSize))
	if err != nil {
		return 0, err
	}
	// A call that is being made for the command must not be restarted by a signal, or it would be made twice.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV |
		unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	whole := unix.SockFprog{Len: uint16(size / filterSize), Filter: &program[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&whole)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}

// handOver sends the listener to the caller, from a thread that the filter does not bind.
// If that fails nobody holds it, and the kernel fails each call that the filter would have asked about.
func handOver(listener int) {
	_ = unix.Sendmsg(filterFD, []byte{0}, unix.UnixRights(listener), nil, unix.MSG_NOSIGNAL)
	_ = unix.Close(listener)
	_ = unix.Close(filterFD)
}
