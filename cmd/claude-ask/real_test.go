package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// realUser has the real CLI, whose model answers the prompt "work" with calls, and any other with "ok".
func realUser(t *testing.T, calls ...model.Response) (user, *model.Server) {
	t.Parallel()
	agent := testkit.Agent(t, "claude")
	server := model.Start(t, func(req model.Request) model.Response {
		if req.Prompt == "work" {
			return model.Steps(append(calls, model.Say("done"))...)(req)
		}
		return model.Say("ok")
	})
	return newUser(t, agent, server.ClaudeEnv()...), server
}

func remembers(server *model.Server, prompt string) bool {
	return slices.ContainsFunc(server.Last().Earlier, func(text string) bool { return strings.HasPrefix(text, prompt) })
}

// The conformance suite sends SIGTERM to every wrapper.
func TestRealSignalEndsEverythingAndKeepsTheConversation(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			daemon := "sleep 300 &"
			if runtime.GOOS == "linux" {
				daemon = "setsid " + daemon
			}
			u, server := realUser(t, model.Call("Bash", model.Input{"command": daemon + " echo $! >> pids; echo $$ >> pids; sleep 300"}))
			cmd := u.command("-w", "work")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			pids := testkit.PIDs(t, filepath.Join(u.dir, "pids"), 2)
			testkit.WaitFor(t, "the channel", func() bool { return strings.Contains(u.run("", "--status").stdout, "session") })
			_ = cmd.Process.Signal(signal)
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != code {
				t.Errorf("ended with %v, want exit %d", err, code)
			}
			if got := u.run("", "-w", "again"); got.stdout != "ok\n" || !remembers(server, "work") {
				t.Errorf("the conversation did not go on: %+v", got)
			}
			testkit.Gone(t, pids)
		})
	}
}

func TestRealTimeoutKeepsTheConversation(t *testing.T) {
	u, server := realUser(t, model.Call("Bash", model.Input{"command": "while :; do sleep 1; done"}))
	u.run("", "first") // so that there is a conversation however soon the timeout comes
	if got := u.run("", "-w", "-t", "2", "work"); got.code != 124 || got.stdout != "" {
		t.Errorf("got %+v", got)
	}
	if got := u.run("", "-w", "again"); got.stdout != "ok\n" || !remembers(server, "first") {
		t.Errorf("the conversation did not go on: %+v", got)
	}
}

// The other tests run as whoever runs them; as root, this one adds an ordinary user.
func TestRealWorkerAsAnOrdinaryUser(t *testing.T) {
	u, _ := realUser(t, model.Call("Write", model.Input{"file_path": "written", "content": "x"}), model.Call("Bash", model.Input{"command": "cat written > copy && id -u >> copy"}))
	uid, cmd := os.Getuid(), u.command("-w", "work")
	if uid == 0 {
		uid = 65534
		base := filepath.Dir(proc.Getenv(u.env, "HOME"))
		handOver(t, uid, base, u.dir)
		// The checkout may lie in a folder that only root can enter.
		cmd.Path = place(t, u.program, base)
		cmd.Env = proc.Setenv(u.env, "CLAUDE_ASK_BIN="+place(t, proc.Getenv(u.env, "CLAUDE_ASK_BIN"), base))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}}
	}
	if got := u.finish(cmd); got.stdout != "done\n" || u.read("copy") != fmt.Sprintf("x%d\n", uid) {
		t.Errorf("got %+v; copy = %q", got, u.read("copy"))
	}
}

func handOver(t *testing.T, uid int, dirs ...string) {
	for _, dir := range dirs {
		if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, uid, uid) }); err != nil {
			t.Fatal(err)
		}
	}
}

// place copies a program into dir.
func place(t *testing.T, program, dir string) string {
	if output, err := exec.Command("install", "-m", "755", program, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(dir, filepath.Base(program))
}
