package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/agent"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/roster"
)

// tested is the version of an agent CLI that its backend was tested with, or "" for a program that none knows.
func tested(program string) string { return catalog.OfProgram(program).Tested }

// members gives one finding for all the enabled members of whom the same is true.
func (e exam) members(ctx context.Context) (findings []Finding) {
	members := slices.DeleteFunc(slices.Clone(e.Roster.Members), func(m roster.Member) bool {
		return !m.IsEnabled() || m.Backend() == roster.SessionBackend
	})
	each := make([]Finding, len(members))
	var running sync.WaitGroup
	for i, m := range members {
		running.Go(func() {
			cli, _ := locate(m, e.Env)
			version, trouble := e.checker.Examine(m)
			cli.version = version
			each[i] = describe(m, cli, trouble)
		})
	}
	running.Wait()
	for i, f := range each {
		at := slices.IndexFunc(findings, func(earlier Finding) bool { return earlier.Text == f.Text })
		if at < 0 {
			at, findings = len(findings), append(findings, f)
		}
		findings[at].Members = append(findings[at].Members, members[i].Name)
	}
	for i, f := range findings {
		if f.Status == Problem {
			findings[i] = f.fix("or do without: team roster disable %s", strings.Join(f.Members, " "))
		}
	}
	return findings
}

func describe(m roster.Member, cli program, trouble error) Finding {
	login := "no login problem found"
	if m.Endpoint != nil {
		login = "it sends the code to " + m.Endpoint.URL
	} else if m.Invoke.Agent != "" {
		login = "only a call shows its login"
	}
	switch {
	case trouble != nil:
		f := problem(trouble)
		if cli.path != "" {
			f.Text += fmt.Sprintf(" (%s)", cli)
		}
		return f
	case tested(cli.name) == "":
		return found(OK, "installed; only a call shows more: team doctor --probe %s", m.Name)
	case tested(cli.name) != cli.version:
		return found(Note, "%s; %s; the tested version is %s", cli, login, tested(cli.name)).
			fix("to check that this one works: team doctor --probe %s", m.Name)
	default:
		return found(OK, "%s; %s", cli, login)
	}
}

// program is the agent CLI behind a built-in member.
type program struct{ name, path, version string }

func (p program) String() string {
	if p.version == "" {
		return fmt.Sprintf("%s of an unknown version at %s", p.name, p.path)
	}
	return fmt.Sprintf("%s %s at %s", p.name, p.version, p.path)
}

// locate starts nothing. It passes over an external member, whose command hides the CLI.
func locate(m roster.Member, env []string) (program, bool) {
	b, err := agent.Builtin(m)
	if err != nil {
		return program{}, false
	}
	path, err := b.Locate(agent.Env(m, env))
	if m.Invoke.Agent != "" {
		return program{name: filepath.Base(path), path: path}, err == nil
	}
	return program{name: b.Name(), path: path}, err == nil
}
