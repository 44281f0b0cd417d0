package main

import (
	"os/exec"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// instantAgent replies at once, and leaves its arguments and prompt in its directory.
const instantAgent = `echo "$@" > args; cat > prompt
printf '%s\n' '{"type":"system","subtype":"init","session_id":"s1","cwd":"/"}' \
  '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{"file_path":"/main.go"}}]}}' \
  '{"type":"result","is_error":false,"result":"the \u001b[31mreply","session_id":"s1","num_turns":1,"total_cost_usd":0.5}'`

// user runs the built wrapper in a directory and a home of its own.
type user struct {
	t            testing.TB
	program, dir string
	env          []string
}

func newUser(t testing.TB, agent string, env ...string) user {
	return user{t, testkit.Binary(t, "claude-ask"), testkit.TempDir(t), testkit.Env(t, append(env, "CLAUDE_ASK_BIN="+agent)...)}
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(u.program, args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

type outcome struct {
	stdout, stderr string
	code           int
}

func (u user) run(stdin string, args ...string) outcome {
	u.t.Helper()
	cmd := u.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	return u.finish(cmd)
}

func (u user) finish(cmd *exec.Cmd) outcome {
	u.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
