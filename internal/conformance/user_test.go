package conformance

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// user runs a built wrapper in a directory and a home of its own.
type user struct {
	t                  testing.TB
	wrapper            wrapper
	program, dir, home string
	env                []string
	server             *model.Server // nil when the agent is a fake
}

func (w wrapper) user(t testing.TB, agent string) *user {
	t.Helper()
	env := testkit.Env(t, w.point(t, agent)...)
	return &user{t: t, wrapper: w, program: testkit.Binary(t, w.name+"-ask"), dir: testkit.TempDir(t), home: proc.Getenv(env, "HOME"), env: env}
}

func (u *user) setenv(pairs ...string) { u.env = proc.Setenv(u.env, pairs...) }

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

func (u *user) write(name, text string) { testkit.WriteFile(u.t, u.path(name), text) }

func (u *user) writeHome(name, text string) {
	testkit.WriteFile(u.t, filepath.Join(u.home, name), text)
}

func (u *user) read(name string) string {
	data, _ := os.ReadFile(u.path(name))
	return strings.TrimSpace(string(data))
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(u.program, slices.Concat(u.wrapper.flags, args)...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

type outcome struct {
	stdout, stderr string
	code           int
}

func (u *user) run(args ...string) outcome {
	u.t.Helper()
	return u.finish(u.command(args...))
}

func (u *user) finish(cmd *exec.Cmd) outcome {
	u.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// ask makes a call that must be answered "ok", and returns the last request that it took.
func (u *user) ask(args ...string) model.Request {
	u.t.Helper()
	if got := u.run(args...); got.code != 0 || got.stdout != "ok\n" {
		u.t.Fatalf("%q: got %+v", args, got)
	}
	return u.last()
}

// last is the latest request that was part of the conversation.
func (u *user) last() model.Request {
	for _, req := range slices.Backward(u.server.Requests()) {
		if !u.wrapper.isAside(req) {
			return req
		}
	}
	return model.Request{}
}

func remembers(req model.Request, prompt string) bool {
	return slices.ContainsFunc(req.Earlier, func(text string) bool { return strings.Contains(text, prompt) })
}

// processes lists what still runs in the user's directory or with its home, where /proc can tell.
// Process ids that a command reports would not do: a sandbox numbers its processes afresh.
func (u *user) processes() (commands []string) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		dir, _ := os.Readlink(filepath.Join(folder, "cwd"))
		env, _ := os.ReadFile(filepath.Join(folder, "environ"))
		if dir == u.dir || bytes.Contains(env, []byte("HOME="+u.home+"\x00")) {
			command, _ := os.ReadFile(filepath.Join(folder, "cmdline"))
			commands = append(commands, strings.ReplaceAll(string(command), "\x00", " "))
		}
	}
	return commands
}

func (u *user) leftNoProcess() {
	u.t.Helper()
	if left := u.processes(); len(left) > 0 {
		u.t.Errorf("still running: %q", left)
	}
}
