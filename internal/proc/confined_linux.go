package proc

import (
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// forkConfined starts the program inside the ruleset. Landlock binds one thread and what that
// thread forks, so a thread is given up for it: the rest of the supervisor stays free, and no
// further process is needed. Go starts no thread from a locked one.
func forkConfined(program string, argv []string, attr *syscall.ProcAttr) (pid int, err error) {
	forked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		if err = enterRuleset(); err == nil {
			pid, err = syscall.ForkExec(program, argv, attr)
		}
		close(forked)
		select {} // the end of this thread would send the command its Pdeathsig
	}()
	<-forked
	return pid, err
}

func enterRuleset() error {
	defer syscall.Close(rulesetFD)
	// Or the command could attach to this thread, which shares its ruleset, and so reach the free ones.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	if err := dropMonitoring(); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rulesetFD, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
