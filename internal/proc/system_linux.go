package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The requests that read and set a terminal's modes.
const getTermios, setTermios = unix.TCGETS, unix.TCSETS

const selfLink = "/proc/self/exe"

// ownBinary prefers the kernel's link, which still works after an upgrade has replaced the file.
func ownBinary() (string, error) {
	if _, err := os.Lstat(selfLink); err != nil {
		return "", fmt.Errorf("/proc must be mounted: %w", err)
	}
	return selfLink, nil
}

func adoptOrphans() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

// childAttr keeps the command's "kill 0" from the supervisor, and ends the command if the supervisor is killed.
// Linux ties that signal to the thread that forked, but Go ends only threads that were locked.
func childAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func processes() []process {
	// A /proc of another pid namespace has numbers that would name strangers in ours.
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := lookUp(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

func lookUp(pid int) (process, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The fields follow the name, which is in brackets and may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) < 20 {
		return process{}, false
	}
	p := process{pid: pid}
	p.parent, _ = strconv.Atoi(fields[1])
	p.group, _ = strconv.Atoi(fields[2])
	p.started, _ = strconv.ParseInt(fields[19], 10, 64)
	return p, true
}

// toolAttr ends a tool with a killed caller, so that it cannot write under the feet of a resume.
func toolAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}
