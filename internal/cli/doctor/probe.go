package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/git"
	"agent-team/internal/home"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/store"
)

// callTimeout is ample for a one-line answer from a slow local model.
const callTimeout = 5 * time.Minute

// probe is the scratch folder and the conversations of one Probe.
type probe struct {
	member roster.Member
	env    []string
	home   home.Dir // takes a built-in member's channels
	dir    string
	id     string // keeps an external member's channels apart from all that it has had
	code   string // told in the first call, and never written to dir
}

// Calls is the most calls that Probe makes to the member.
func Calls(m roster.Member) (n int) {
	for _, s := range steps {
		if s.modeFor(m) != "" {
			n++
		}
	}
	return n
}

// Probe checks with real calls that the member keeps the wrapper interface, and hands each finding
// to progress as it is made. The error says that the probe could not be set up, or that ctx ended it.
func Probe(ctx context.Context, m roster.Member, env []string, progress func(Finding)) (Report, error) {
	scratch, err := os.MkdirTemp("", "team-probe-")
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(scratch)
	p := probe{
		member: m, env: git.CleanEnv(env), home: home.Dir(filepath.Join(scratch, "home")),
		id: "probe-" + token(), code: token(),
	}
	p.dir, err = emptyRepository(ctx, filepath.Join(scratch, "work"), env)
	if err != nil {
		return Report{}, fmt.Errorf("make the scratch folder: %w", err)
	}

	var findings []Finding
	for _, s := range steps {
		var f Finding
		switch mode := s.modeFor(m); {
		case mode == "":
			f = found(Skipped, "the member has no %s command", s.mode)
		case len(findings) > 0 && findings[0].Status == Problem:
			f = found(Skipped, "it needs a reply first")
		default:
			f = s.run(p, ctx, mode)
		}
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
		f.Check = s.name
		findings = append(findings, f)
		progress(f)
	}
	return newReport(findings), nil
}

// emptyRepository is like the folder of a call in a run. Some CLIs refuse to work outside a repository.
func emptyRepository(ctx context.Context, dir string, env []string) (string, error) {
	if err := store.Write(filepath.Join(dir, ".gitignore"), nil); err != nil { // a commit needs a file
		return "", err
	}
	if err := git.Init(ctx, dir, "Start", env); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// ask sends the template probe-NAME on one of the probe's channels.
func (p probe) ask(ctx context.Context, mode backend.Mode, on, name string, data any) (string, error) {
	prompt, err := render.Text("probe-"+name, data)
	if err != nil {
		return "", err
	}
	req := backend.Request{Prompt: prompt, Dir: p.dir, Mode: mode, Env: p.env, Timeout: callTimeout}
	call := agent.Call{Call: channel.Call{Request: req, Channel: p.id + "-" + on}, Task: "probe"}
	reply, err := agent.Ask(ctx, p.home, p.member, call)
	return reply.Text, err
}

// converse is ask for a step in which the mode does not matter.
func (p probe) converse(ctx context.Context, mode backend.Mode, on, name string, data any) (string, error) {
	reply, err := p.ask(ctx, mode, on, name, data)
	if p.takesNoConsult(err) {
		return p.ask(ctx, backend.Worker, on, name, data)
	}
	return reply, err
}

// takesNoConsult reports whether err, from a consult, is that of an ACP agent that nothing would keep from writing.
// No call was made then.
func (p probe) takesNoConsult(err error) bool {
	return p.member.Invoke.Agent != "" && !p.member.External() && backend.ClassOf(err) == backend.Refused
}

// token cannot be guessed, and is short enough for any model to copy.
func token() string { return rand.Text()[:8] }
