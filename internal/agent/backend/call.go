package backend

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"agent-team/internal/proc"
)

// MaxStderr is how many bytes of the end of an agent's stderr a failure may quote.
const MaxStderr = 4096

// Validate refuses a request that cannot be sent, or whose prompt is over limit bytes.
func (r Request) Validate(limit int) error {
	if strings.TrimSpace(r.Prompt) == "" {
		return Errorf(Refused, "the prompt is empty")
	}
	if len(r.Prompt) > limit {
		return Errorf(Refused, "the prompt is %d bytes, and the limit is %d", len(r.Prompt), limit)
	}
	if r.Mode != Consult && r.Mode != Worker {
		return Errorf(Refused, "mode %q is neither %s nor %s", r.Mode, Consult, Worker)
	}
	return r.CheckPlace()
}

// CommandLimit is how long a worker's command may run, for a CLI whose own limit would end a project's tests.
func (r Request) CommandLimit() time.Duration { return cmp.Or(r.CommandTimeout, 20*time.Minute) }

// Query is the request under which a program is asked about itself. It is not made in the project,
// whose settings can name commands to run.
func Query(env []string) Request { return Request{Dir: "/", Env: env, Timeout: 20 * time.Second} }

// Located is the request for an agent whose program has been found, and which can now have the directory's environment.
func (r Request) Located() Request {
	if r.WorkEnv != nil {
		r.ownEnv, r.Env, r.WorkEnv = r.Env, r.WorkEnv(r.Env), nil
	}
	return r
}

// OwnEnv is the environment without the directory's programs, which a member could have written.
func (r Request) OwnEnv() []string {
	if r.ownEnv != nil {
		return r.ownEnv
	}
	return r.Env
}

// Command returns the process that answers the request. Every agent is started from one.
func (r Request) Command(argv []string) proc.Command {
	// Some agents believe an inherited PWD over their real directory.
	env := proc.Setenv(WithoutHost(r.Env), "PWD="+r.Dir)
	command := proc.Command{Argv: argv, Dir: r.Dir, Env: env, Timeout: r.Timeout, Hold: r.Hold}
	if r.Confine != nil {
		command.Guard = r.Policy()
	}
	return command
}

// Ended classes what running a request's Command returned. It is nil when the agent exited by itself.
func Ended(ctx context.Context, name string, req Request, exit proc.Exit, err error) *Error {
	switch {
	case exit.TimedOut:
		return Errorf(TimedOut, "%s gave no reply within %s", name, req.Timeout)
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return Errorf(Interrupted, "interrupted")
	case errors.Is(err, proc.ErrNotFound):
		return Errorf(NotInstalled, "%v", err)
	default:
		return Errorf(Failed, "%v", err)
	}
}

// Exited is the failure of an agent that exited with code, having said detail.
func Exited(class Class, name string, code int, detail string) *Error {
	if detail = strings.TrimSpace(detail); detail != "" {
		detail = ": " + detail
	}
	return Errorf(class, "%s exited with status %d%s", name, code, detail)
}

// CheckReply fails a reply that is empty or over MaxReply.
func CheckReply(name, text string) error {
	if len(text) > MaxReply {
		return Errorf(Failed, "the reply of %s is %d bytes, and the limit is %d", name, len(text), MaxReply)
	}
	if strings.TrimSpace(text) == "" {
		return Errorf(Failed, "%s gave an empty reply", name)
	}
	return nil
}
