// Package proc starts processes, and ends them together with all that they started.
//
// A Command runs under a supervisor: this same binary, started again in a session
// of its own. The supervisor ends the command's whole tree when the command exits
// or when a pipe from the caller closes, which the kernel does even for a caller
// that was killed. It signals only its own descendants. On Linux it adopts orphans,
// so no daemon escapes; on macOS one that has left both its parent and its process
// group does.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// grace is how long a process has between SIGTERM and SIGKILL, and how long
// a process out of our reach may hold a finished command's output open.
const grace = 2 * time.Second

// Command is a program that is not trusted to end, or to clean up after itself.
type Command struct {
	Argv           []string
	Dir            string
	Env            []string  // the whole environment; Argv[0] is looked up on its PATH
	Stdin          io.Reader // nil for none; unless it is a file, it must not block
	Stdout, Stderr io.Writer // may be the same writer
	Timeout        time.Duration

	// Terminal runs the command on a pseudo-terminal without echo, at which Stdin is typed.
	// Stdout and Stderr, which must then be two writers, get what it prints with every escape sequence.
	Terminal bool

	// Hold, when set, stays open in the supervisor until the last process is gone.
	// A flock on it therefore outlives a killed caller for as long as its commands do.
	Hold *os.File

	// Guard, when set, limits what the command may do.
	Guard Guard
	// Ruleset is for a Guard to set: a Landlock ruleset that binds the command, and not its supervisor.
	Ruleset *os.File
	// Filter is for a Guard to set: a seccomp filter from NewFilter, which binds likewise.
	Filter *os.File
}

// Guard changes a command just before it starts. Run calls release once the command's last process is gone.
type Guard interface {
	Prepare(c *Command) (release func(), err error)
}

// Exit is how a command ended.
type Exit struct {
	Code     int // 128+n for signal n
	TimedOut bool
}

var errTimeout = errors.New("timed out")

// Run returns once the command and everything that it started have ended.
// The error says that it could not start (ErrNotFound when it is missing),
// that its output could not be written, or that ctx ended it.
func (c Command) Run(ctx context.Context) (Exit, error) {
	if c.Guard != nil && len(c.Argv) > 0 {
		release, err := c.Guard.Prepare(&c)
		if err != nil {
			return Exit{}, err
		}
		defer release()
	}
	if c.Terminal {
		return c.runOnTerminal(ctx)
	}
	return c.run(ctx)
}

func (c Command) run(ctx context.Context) (Exit, error) {
	if ctx.Err() != nil {
		return Exit{}, context.Cause(ctx)
	}
	cmd, err := c.supervisor()
	if err != nil {
		return Exit{}, err
	}
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = whileAwake(ctx, c.Timeout)
		defer cancel()
	}
	report, err := c.watch(ctx, cmd)
	if err != nil {
		return Exit{}, fmt.Errorf("run %s: %w", c.Argv[0], err)
	}
	if errno, err := strconv.Atoi(report); err == nil {
		return Exit{}, startError(c.Argv[0], syscall.Errno(errno))
	}
	exit := Exit{Code: exitCode(cmd.ProcessState.Sys().(syscall.WaitStatus))}
	if report != reportStopped {
		return exit, nil
	}
	if exit.TimedOut = errors.Is(context.Cause(ctx), errTimeout); exit.TimedOut {
		return exit, nil
	}
	return exit, context.Cause(ctx)
}

// supervisor prepares the process that will start c.
func (c Command) supervisor() (*exec.Cmd, error) {
	if !mainCalled {
		// The binary would run its own main, or its tests, again without end.
		return nil, errors.New("proc.Main must be the first call of main and of TestMain")
	}
	if len(c.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	if c.Dir != "" {
		if _, err := os.Stat(c.Dir); err != nil {
			return nil, fmt.Errorf("run %s: %w", c.Argv[0], err)
		}
	}
	program, err := Find(c.Argv[0], c.Dir, c.Env)
	if err != nil {
		return nil, err
	}
	args := []string{supervisorName}
	if c.Terminal {
		args = append(args, terminalFlag)
	}
	if c.Ruleset != nil {
		args = append(args, confinedFlag)
	}
	if c.Filter != nil {
		args = append(args, filteredFlag)
	}
	self, err := ownBinary()
	return &exec.Cmd{
		Path: self,
		Args: append(append(args, program), c.Argv...),
		Dir:  c.Dir,
		Env:  append([]string{}, c.Env...), // never nil, which would mean ours

		Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr,
		// A signal to the caller's process group must miss the supervisor.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		WaitDelay:   grace,
	}, err
}

// watch runs the supervisor, cuts its lifeline when ctx ends, and returns its report.
func (c Command) watch(ctx context.Context, cmd *exec.Cmd) (string, error) {
	theirLifeline, lifeline, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer lifeline.Close()
	defer theirLifeline.Close()
	report, theirReport, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer report.Close()

	cmd.ExtraFiles = []*os.File{theirLifeline, theirReport, c.Hold}
	if c.Hold == nil {
		cmd.ExtraFiles[2] = theirLifeline // the supervisor's own runtime must not be given that number
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, c.Ruleset, c.Filter)
	if err := errors.Join(cmd.Start(), theirReport.Close()); err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = lifeline.Close() })()
	err = cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return "", err
	}
	text, err := io.ReadAll(report)
	return string(text), err
}

func startError(name string, errno syscall.Errno) error {
	if errno == syscall.ENOENT { // Find saw the file, so its #! line names what is missing
		return fmt.Errorf("start %s: its interpreter: %w", name, ErrNotFound)
	}
	return fmt.Errorf("start %s: %w", name, errno)
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
