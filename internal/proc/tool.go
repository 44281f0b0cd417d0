package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Tool is a short, trusted command such as git, which needs no supervision.
type Tool struct {
	Argv  []string
	Dir   string
	Env   []string // the whole environment
	Stdin io.Reader

	Progress io.Writer // optional; gets a copy of stderr as it is written
}

// ExitError is a Tool that exited with a status other than 0.
type ExitError struct {
	Name   string
	Code   int
	Stderr string // its end, bounded
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("%s: exit status %d", e.Name, e.Code)
	}
	return e.Name + ": " + e.Stderr
}

// Output runs the tool and returns its stdout, also beside an *ExitError.
// The tool has its own session, so Ctrl-C reaches it only through ctx, and as
// SIGTERM, which lets git remove its lock files. A hook or a filter that opens the
// terminal fails at once; in a mere background group it would be stopped for ever.
func (t Tool) Output(ctx context.Context) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, t.Argv[0], t.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.Dir, t.Env, t.Stdin, &stdout, t.copying(&stderr)
	cmd.SysProcAttr = toolAttr()
	runtime.LockOSThread() // to the kernel, the tool's parent is this thread: nobody else may end it
	defer runtime.UnlockOSThread()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and only a child of its own still holds the output
		err = nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = t.failure(exit.ExitCode(), stderr.Bytes())
	}
	return stdout.Bytes(), err
}

// SupervisedOutput is Output for a tool that starts programs of the user's, such as hooks.
// It runs as a Command, so none of them outlives the tool or a killed caller.
func (t Tool) SupervisedOutput(ctx context.Context) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command := Command{Argv: t.Argv, Dir: t.Dir, Env: t.Env, Stdin: t.Stdin, Stdout: &stdout, Stderr: t.copying(&stderr)}
	exit, err := command.Run(ctx)
	if err == nil && exit.Code != 0 {
		err = t.failure(exit.Code, stderr.Bytes())
	}
	return stdout.Bytes(), err
}

func (t Tool) copying(stderr io.Writer) io.Writer {
	if t.Progress == nil {
		return stderr
	}
	return io.MultiWriter(stderr, t.Progress)
}

func (t Tool) failure(code int, stderr []byte) *ExitError {
	const keep = 4096
	end := stderr[max(0, len(stderr)-keep):]
	return &ExitError{Name: t.Argv[0], Code: code, Stderr: strings.TrimSpace(string(end))}
}
