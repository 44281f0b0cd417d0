// Package agent calls a roster member through its CLI, whether that is built in or a command of the user's.
//
// It knows nothing of runs or seats: who is called, and what happens after a failure, is the caller's choice.
package agent

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/external"
	"agent-team/internal/agent/channel"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/store"
)

// longestArgument keeps an external member's prompt well under the interface's 32 KB.
const longestArgument = 24 << 10

// Call is one call to a member. An empty Model means the member's own.
type Call struct {
	channel.Call
	Task  string // fills an external command's <task>
	Brief string // optional; a file that holds the prompt, to attach when that is too long for an argument
}

// Ask makes the call. An external member keeps its own conversations, so only a built-in one has a channel in h.
func Ask(ctx context.Context, h home.Dir, m roster.Member, call Call) (backend.Reply, error) {
	call.Model = cmp.Or(call.Model, m.ModelArg())
	call.Effort, call.Given = m.Effort, given(m)
	if m.External() {
		reply, err := askExternal(ctx, h, m, call)
		return reply, call.Explain(err)
	}
	cli, err := Builtin(m)
	if err != nil {
		return backend.Reply{}, err
	}
	call.Env = Env(m, call.Env)
	if call.Endpoint = endpointOf(m); call.Endpoint == nil {
		return channel.Ask(ctx, h, cli, call.Call)
	}
	if err := call.Endpoint.Check(call.Env); err != nil {
		return backend.Reply{}, err
	}
	reply, err := channel.Ask(ctx, h, cli, call.Call)
	if failure, ok := errors.AsType[*backend.Error](err); ok {
		call.Endpoint.Explain(failure)
	}
	return reply, err
}

func externalCommand(m roster.Member, env []string) (external.Command, error) {
	consult, worker, err := m.Commands(proc.Getenv(env, "HOME"))
	return external.Command{Consult: consult, Worker: worker, Terminal: m.Invoke.TTY}, err
}

func askExternal(ctx context.Context, h home.Dir, m roster.Member, call Call) (backend.Reply, error) {
	command, err := externalCommand(m, call.Env)
	if err != nil {
		return backend.Reply{}, err
	}
	call.Env = Env(m, call.Env) // only now: a ~ in the command is the user's home, whatever the member's is
	call.Request = withWrappersService(call.Request, command.Words(call.Mode))
	flags := call.flagsFor(m, command)
	ask := external.Call{Request: call.Request, Channel: call.Channel, Task: call.Task, Flags: flags}
	if ask.Dir == "" {
		if ask.Dir, err = os.Getwd(); err != nil {
			return backend.Reply{}, err
		}
	}
	if ask.Confine != nil {
		if err := ask.CheckPlace(); err != nil { // before any folder is made for the call
			return backend.Reply{}, err
		}
		needs := wrapped{h, backend.ReadCommand(command.Words(call.Mode), call.Env)}
		ask.Request = ask.WithAccess(needs.Access(ask.Request)).WithState(needs)
		defer needs.keepLogins(ask.Request)()
	}
	if len(call.Prompt) <= longestArgument {
		return command.Ask(ctx, ask)
	}
	if call.Brief == "" {
		dir, err := os.MkdirTemp("", "team-ask-")
		if err != nil {
			return backend.Reply{}, err
		}
		defer os.RemoveAll(dir)
		call.Brief = filepath.Join(dir, "brief.md")
		if err := store.Write(call.Brief, []byte(call.Prompt)); err != nil {
			return backend.Reply{}, err
		}
	}
	ask.Files = []string{call.Brief}
	if ask.Prompt, err = render.Text("attached", nil); err != nil {
		return backend.Reply{}, err
	}
	return command.Ask(ctx, ask)
}

// flagsFor says in the wrapper interface's flags what the command has no placeholder for.
func (c Call) flagsFor(m roster.Member, command external.Command) (flags []string) {
	if c.New {
		flags = append(flags, "-n")
	}
	takesModel := slices.ContainsFunc(command.Words(c.Mode), func(word string) bool { return strings.Contains(word, "<model>") })
	if c.Model != m.ModelArg() && !takesModel {
		flags = append(flags, "-m", c.Model)
	}
	return flags
}
