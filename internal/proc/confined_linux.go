package proc

import (
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// fork starts the program inside the bounds. Landlock and seccomp bind one thread and what that
// thread forks, so a thread is given up for it: the rest of the supervisor stays free, and no
// further process is needed. Go starts no thread from a locked one.
func (b bounds) fork(program string, argv []string, attr *syscall.ProcAttr) (pid int, err error) {
	var listener int
	forked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		listener, err = b.enter()
		if err == nil {
			pid, err = syscall.ForkExec(program, argv, attr)
		}
		close(forked)
		select {} // the end of this thread would send the command its Pdeathsig
	}()
	<-forked
	if err == nil && b.filter {
		handOver(listener)
	}
	return pid, err
}

// enter binds this thread, and returns the filter's listener if there is a filter.
func (b bounds) enter() (listener int, err error) {
	// Or the command could attach to this thread, which shares its ruleset, and so reach the free ones.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return 0, err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	if b.ruleset {
		defer syscall.Close(rulesetFD)
		if err := dropMonitoring(); err != nil {
			return 0, err
		}
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rulesetFD, 0, 0); errno != 0 {
			return 0, errno
		}
	}
	if b.filter {
		return enterFilter()
	}
	return 0, nil
}
