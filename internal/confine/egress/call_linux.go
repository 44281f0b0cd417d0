package egress

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// call is a thread's system call on a socket. The Gate takes the socket and copies the address, and then makes the
// call itself, so that another thread can change neither of them after they were judged.
type call struct {
	*filter
	notice
	process      int // a pidfd
	socket       int // our descriptor for the thread's socket
	family, kind int
	isAlone      bool  // nobody can put another socket under the same number while the thread waits
	held         []int // descriptors to close
}

func (f *filter) open(n notice) (*call, error) {
	c := &call{filter: f, notice: n}
	if err := c.takeSocket(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *call) takeSocket() error {
	status, err := os.ReadFile(c.procPath("status"))
	if err != nil {
		return err
	}
	c.isAlone = c.limits.HasList && statusNumber(status, "Threads") == 1 && !c.sharesFiles.Load()
	const pidfdThread = unix.O_EXCL // from Linux 6.9
	c.process, err = c.hold(unix.PidfdOpen(int(c.thread), pidfdThread))
	if err != nil {
		c.process, err = c.hold(unix.PidfdOpen(statusNumber(status, "Tgid"), 0))
	}
	if err != nil {
		return err
	}
	c.socket, err = c.take(int32(c.args[0]))
	if err != nil {
		return err
	}
	c.family, err = unix.GetsockoptInt(c.socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if err != nil {
		return err
	}
	c.kind, err = unix.GetsockoptInt(c.socket, unix.SOL_SOCKET, unix.SO_TYPE)
	return err
}

func statusNumber(status []byte, key string) int {
	_, rest, _ := strings.Cut(string(status), "\n"+key+":\t")
	line, _, _ := strings.Cut(rest, "\n")
	number, _ := strconv.Atoi(line) // 0 is no process, and no count of threads
	return number
}

func (c *call) procPath(name string) string { return fmt.Sprintf("/proc/%d/%s", c.thread, name) }

// hold has a new descriptor closed at the end of the call.
func (c *call) hold(fd int, err error) (int, error) {
	if err == nil {
		c.held = append(c.held, fd)
	}
	return fd, err
}

// take copies one of the thread's descriptors.
func (c *call) take(fd int32) (int, error) { return c.hold(unix.PidfdGetfd(c.process, int(fd), 0)) }

func (c *call) close() {
	for _, fd := range c.held {
		_ = unix.Close(fd)
	}
}

func (c *call) isInternet() bool { return c.family == unix.AF_INET || c.family == unix.AF_INET6 }

// read copies from the thread's memory.
func (c *call) read(address, size uint64) ([]byte, error) {
	data := make([]byte, size)
	return data, c.transfer(unix.ProcessVMReadv, address, data)
}

type memoryCall func(pid int, ours []unix.Iovec, theirs []unix.RemoteIovec, flags uint) (int, error)

func (c *call) transfer(move memoryCall, address uint64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	ours := unix.Iovec{Base: &data[0]}
	ours.SetLen(len(data))
	size, err := move(int(c.thread), []unix.Iovec{ours}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	if err == nil && size < len(data) {
		return unix.EFAULT
	}
	return err
}

// stillWaits shows that all that was read under the thread's number was the thread's, and not a successor's.
func (c *call) stillWaits() bool {
	id := c.id
	return c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id))
}

// perform makes a system call on the socket. One that still blocks when the command ends is cut short.
func (c *call) perform(systemCall func() (uintptr, unix.Errno)) (int, error) {
	if !c.stillWaits() {
		return 0, unix.ESRCH
	}
	cut := make(chan struct{})
	stop := context.AfterFunc(c.ctx, func() {
		_ = unix.Shutdown(c.socket, unix.SHUT_RDWR)
		close(cut)
	})
	value, errno := systemCall()
	if !stop() {
		<-cut // the descriptor must not be closed and used again before that
	}
	if errno != 0 {
		return 0, errno
	}
	return int(value), nil
}
