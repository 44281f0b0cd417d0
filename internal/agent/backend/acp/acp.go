// Package acp is the backend for any agent that speaks version 1 of the Agent Client Protocol.
//
// The protocol cannot promise a read-only call, because the agent decides whether to ask
// before it acts. A consult is therefore refused unless something else keeps it from writing.
//
// The client is our own: it reads a few fields of each event and keeps none, and has nothing to set up at start.
package acp

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/shlex"

	"agent-team/internal/agent/backend"
	"agent-team/internal/home"
	"agent-team/internal/proc"
)

// Backend drives one agent.
type Backend struct{ agent string }

// New returns the backend for the command line agent, which is split into words without a shell.
func New(agent string) Backend { return Backend{strings.TrimSpace(agent)} }

// Name implements backend.Backend.
func (Backend) Name() string { return "acp" }

// Agent implements backend.Generic.
func (b Backend) Agent() string { return b.agent }

// WithAgent implements backend.Generic.
func (Backend) WithAgent(agent string) backend.Builtin { return New(agent) }

// Ask implements backend.Backend.
func (b Backend) Ask(ctx context.Context, req backend.Request) (backend.Reply, error) {
	unsent := backend.Reply{Session: req.Session}
	argv, err := b.command(req.Env)
	if err != nil {
		return unsent, err
	}
	req = req.WithState(b).WithinOwnersHosts(b).WithService(b)
	t := turn{name: filepath.Base(argv[0]), profile: profileOf(argv), reply: unsent}
	if t.profile.connect != nil {
		if req, err = t.profile.connect(req); err != nil {
			return unsent, err
		}
		if req.Mode == backend.Worker {
			req = req.WithInstructions(req.Instructions(false, "AGENTS.md").Missing)
		}
	} else if req.Endpoint != nil {
		return unsent, backend.Errorf(backend.Refused, "%s cannot be given an endpoint", t.name).WithHint("use the agent 'opencode acp'")
	}
	t.req = req
	if err := req.Validate(t.profile.maxPrompt); err != nil {
		return unsent, err
	}
	if req.Mode == backend.Consult {
		if t.restraint, err = restrain(t.name, t.profile, req); err != nil {
			return unsent, err
		}
	}
	if t.profile.renewal != nil {
		defer t.profile.renewal(req, argv[0]).During(req)()
	}
	req, removeShield, err := req.Located().WithAccess(b.Access(req)).RaiseShield()
	defer removeShield()
	if err != nil {
		return unsent, backend.Errorf(backend.Failed, "prepare the call to %s: %v", t.name, err)
	}
	variables, remove, err := t.profile.prepare(&req)
	defer remove()
	if err != nil {
		return unsent, backend.Errorf(backend.Failed, "prepare the call to %s: %v", t.name, err)
	}
	if req.Mode == backend.Consult {
		argv = append(argv, t.profile.consultArgs...)
	} else if t.profile.withholdFlag != "" && len(req.Shield.Variables) > 0 {
		argv = append(argv, t.profile.withholdFlag+"="+strings.Join(req.Shield.Variables, ","))
	}
	command := req.Command(argv)
	command.Env = proc.Setenv(command.Env, slices.Concat(variables, t.restraint.env)...)
	began := time.Now()
	err = t.run(ctx, command)
	if t.finished && t.profile.confirm != nil {
		// The reply is paid for, so an interruption does not keep it from being confirmed.
		failure := t.profile.confirm(context.WithoutCancel(ctx), ending{command, req.Env, began, t.reply, t.window})
		if failure != nil {
			t.reply.Text = ""
			return t.reply, failure
		}
	}
	if refusal, ok := errors.AsType[*rpcError](err); ok {
		failure := refusal.failure(t.name)
		if t.profile.explain != nil {
			t.profile.explain(ctx, incident{command, t.reply.Session, refusal}, failure)
		}
		err = failure
	}
	return t.reply, err
}

// Check implements backend.Backend. The protocol has no way to ask for the login, so the first call tells.
func (b Backend) Check(_ context.Context, env []string) error {
	_, err := b.command(env)
	return err
}

// Locate implements backend.Builtin.
func (b Backend) Locate(env []string) (string, error) {
	argv, err := b.command(env)
	if err != nil {
		return "", err
	}
	return argv[0], nil
}

// command returns the agent's words. Its program is never looked for in the call's directory, where a model may have written.
func (b Backend) command(env []string) ([]string, error) {
	const example = "name the command that starts it, such as: --agent 'opencode acp'"
	argv, err := shlex.Split(b.agent)
	if err != nil {
		return nil, backend.Errorf(backend.Refused, "the agent %q has a quote that is not closed, or ends in a backslash", b.agent)
	}
	if len(argv) == 0 {
		return nil, backend.Errorf(backend.Refused, "no agent was named").WithHint(example)
	}
	for i, word := range argv {
		argv[i] = home.Expand(word, proc.Getenv(env, "HOME"))
	}
	program, err := proc.Find(argv[0], "", env)
	if err != nil {
		return nil, backend.Errorf(backend.NotInstalled, "%s is not installed, or not on PATH", argv[0]).
			WithHint("install it, or correct --agent or the member's invoke.agent")
	}
	argv[0] = program
	return argv, nil
}
