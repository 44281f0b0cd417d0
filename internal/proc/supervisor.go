package proc

import (
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
)

// supervisorName is the supervisor's argv[0]. The program's path and its argv follow.
const supervisorName = "agent-team-supervisor"

// terminalFlag, before the program's path, says that stdin is to be its controlling terminal.
const terminalFlag = "--terminal"

// confinedFlag, after that, says that the program is to be bound by the ruleset in rulesetFD.
const confinedFlag = "--confined"

// filteredFlag, after that, says that the program is to be bound by the filter in filterFD.
const filteredFlag = "--filtered"

// bounds are what the flags say is to bind the program.
type bounds struct{ ruleset, filter bool }

// The descriptors that the supervisor inherits, and its command does not.
const (
	lifelineFD = 3 + iota // reaches its end when the command must end
	reportFD              // takes reportStopped, or the errno of a failed start
	holdFD                // Command.Hold
	rulesetFD             // Command.Ruleset; only with confinedFlag
	filterFD              // Command.Filter; only with filteredFlag
)

// reportStopped says that the command was still running when it was told to end.
const reportStopped = "stopped"

var mainCalled bool

// Main must be the first call of every main and TestMain that runs a Command.
// In a process that was started as a supervisor it does that job and never returns.
func Main() {
	if len(os.Args) > 2 && os.Args[0] == supervisorName {
		args, attr := os.Args[1:], childAttr()
		if args[0] == terminalFlag {
			// A new session is a new process group too.
			args, attr.Setpgid, attr.Setsid, attr.Setctty = args[1:], false, true, true
		}
		var bound bounds
		if args[0] == confinedFlag {
			args, bound.ruleset = args[1:], true
		}
		if args[0] == filteredFlag {
			args, bound.filter = args[1:], true
		}
		start := syscall.ForkExec
		if bound.ruleset || bound.filter {
			start = bound.fork
		}
		// Not os.Exit, where a binary built with -race sleeps for a second.
		syscall.Exit(supervise(start, args[0], args[1:], attr))
	}
	if len(os.Args) > 2 && os.Args[1] == connectFlag {
		connectTo(os.Args[2:])
		syscall.Exit(0)
	}
	mainCalled = true
}

// supervise runs the program, ends all that is left of it, and returns its exit code.
func supervise(start func(string, []string, *syscall.ProcAttr) (int, error), program string, argv []string, attr *syscall.SysProcAttr) int {
	for fd := lifelineFD; fd <= holdFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	adopting := adoptOrphans()

	pid, err := start(program, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: attr})
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		report(strconv.Itoa(int(errno)))
		return 126
	}
	// Only now, since it takes a new thread and the command need not wait for that.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		_, _ = os.NewFile(lifelineFD, "lifeline").Read(make([]byte, 1))
		stop <- syscall.SIGHUP
	}()
	code, exited, childless := make(chan int, 1), make(chan struct{}), make(chan struct{})
	go reap(pid, code, exited, childless)

	select {
	case <-exited:
	case <-stop:
		report(reportStopped)
	}
	(&tree{leader: pid, adopting: adopting, childless: childless}).sweep()
	select {
	case n := <-code:
		return n
	default: // it is stuck in the kernel, with SIGKILL pending
		return 128 + int(syscall.SIGKILL)
	}
}

// report ignores failure, which means that the caller is dead.
func report(text string) { _, _ = syscall.Write(reportFD, []byte(text)) }

// reap collects every child, adopted ones too. When the leader leaves nothing behind,
// childless closes before exited does, which spares the sweep a look at the process table.
func reap(leader int, code chan<- int, exited, childless chan<- struct{}) {
	options := 0
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, options, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			close(childless)
			if exited != nil {
				close(exited)
			}
			return
		case pid == leader:
			code <- exitCode(status)
			leader, options = -1, syscall.WNOHANG
		case pid == 0:
			close(exited)
			exited, options = nil, 0
		}
	}
}
