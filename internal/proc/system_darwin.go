package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// The requests that read and set a terminal's modes.
const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

func ownBinary() (string, error) { return os.Executable() }

// adoptOrphans cannot: on macOS every orphan goes to launchd.
func adoptOrphans() bool { return false }

// childAttr keeps the command's "kill 0" from the supervisor.
func childAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func processes() []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	all := make([]process, len(infos))
	for i := range infos {
		all[i] = describe(&infos[i])
	}
	return all
}

func lookUp(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return describe(info), true
}

func describe(info *unix.KinfoProc) process {
	return process{
		pid:     int(info.Proc.P_pid),
		parent:  int(info.Eproc.Ppid),
		group:   int(info.Eproc.Pgid),
		started: info.Proc.P_starttime.Nano(),
	}
}

// fork refuses: rulesets and filters are Linux's, and here a Guard puts sandbox-exec before the command.
func (bounds) fork(string, []string, *syscall.ProcAttr) (int, error) { return 0, syscall.ENOTSUP }

func toolAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
