package acp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// cancelGrace is how long an agent has to wind up a cancelled turn. Some miss the message, and carry on.
const cancelGrace = time.Second

// run starts the agent, takes the turn, and returns once the agent and all that it started are gone.
func (t *turn) run(ctx context.Context, command proc.Command) error {
	if ctx.Err() != nil {
		return backend.Ended(ctx, t.name, t.req, proc.Exit{}, ctx.Err())
	}
	stdin, input, err := os.Pipe()
	if err != nil {
		return backend.Errorf(backend.Failed, "start %s: %v", t.name, err)
	}
	output, stdout := io.Pipe()
	stderr := proc.Tail{Limit: backend.MaxStderr}
	command.Stdin, command.Stdout, command.Stderr = stdin, stdout, &stderr

	running, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	var exit proc.Exit
	var runErr error
	go func() {
		exit, runErr = command.Run(running)
		_, _ = stdin.Close(), stdout.Close()
	}()
	talking, hangUp := context.WithCancel(running)
	t.end = end
	t.conn = conn{send: feed(talking, input), output: bufio.NewReaderSize(output, 64<<10), serve: t.serve}
	defer context.AfterFunc(ctx, func() {
		if t.cancel() {
			time.Sleep(cancelGrace)
		}
		end()
	})()

	err = t.take(ctx)
	hangUp()
	defer time.AfterFunc(backend.Linger, end).Stop()
	_, _ = io.Copy(io.Discard, output) // ends when Run has returned

	switch {
	case err == nil: // it had only its exit left to do
		return nil
	case ctx.Err() != nil:
		return backend.Ended(ctx, t.name, t.req, proc.Exit{}, ctx.Err())
	case errors.Is(err, errHungUp) || exit.TimedOut: // an agent that is ended may still answer that it was cancelled
		if ended := backend.Ended(ctx, t.name, t.req, exit, runErr); ended != nil {
			return ended
		}
		return backend.Exited(backend.Failed, t.name, exit.Code, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	default:
		return err
	}
}

// feed returns a function that queues a line for input, which it closes when ctx ends.
// Writing in place would deadlock with an agent that prints while a long prompt is on its way.
func feed(ctx context.Context, input *os.File) func([]byte) {
	lines := make(chan []byte, 256)
	context.AfterFunc(ctx, func() { _ = input.Close() })
	go func() {
		for {
			select {
			case line := <-lines:
				_, _ = input.Write(line) // the end of its output tells of an agent that is gone
			case <-ctx.Done():
				return
			}
		}
	}()
	return func(line []byte) {
		select {
		case lines <- line:
		default: // it asks on and on and reads no answer, so its input ends
			_ = input.Close()
		}
	}
}
