package proc_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

func TestMain(m *testing.M) {
	proc.Main()
	if os.Args[0] == "caller" {
		callAndWait(os.Args[1])
	}
	os.Exit(m.Run())
}

// callAndWait plays an engine that holds a lock and runs script until it is killed.
func callAndWait(script string) {
	hold, err := os.Create("lock")
	if err == nil {
		err = syscall.Flock(int(hold.Fd()), syscall.LOCK_EX)
	}
	if err == nil {
		_, err = proc.Command{Argv: []string{"sh", "-c", script}, Env: os.Environ(), Hold: hold}.Run(context.Background())
	}
	panic(err)
}

func shell(t *testing.T, script string) proc.Command {
	return proc.Command{Argv: []string{"sh", "-c", script}, Dir: testkit.TempDir(t), Env: testkit.Env(t)}
}

// family starts a child and, where they can be followed, one in a new session and a daemon.
// It returns how many ids it writes to the file "pids", its own last.
func family() (script string, count int) {
	if runtime.GOOS != "linux" {
		return `sleep 300 & echo $! >> pids; echo $$ >> pids;`, 2
	}
	return `sleep 300 & echo $! >> pids
setsid sleep 300 & echo $! >> pids
(setsid sleep 300 >/dev/null 2>&1 & echo $! >> pids)
echo $$ >> pids;`, 4
}

func TestExitCodes(t *testing.T) {
	for script, want := range map[string]int{"true": 0, "exit 126": 126, "kill -9 $$": 137, "kill 0": 143} {
		if exit, err := shell(t, script).Run(t.Context()); err != nil || exit != (proc.Exit{Code: want}) {
			t.Errorf("%s: %+v, %v; want code %d", script, exit, err, want)
		}
	}
}

func TestCommandGetsOnlyWhatItWasGiven(t *testing.T) {
	t.Setenv("OURS", "private")
	var out strings.Builder
	if _, err := (proc.Command{Argv: []string{"/usr/bin/env"}, Stdout: &out}).Run(t.Context()); err != nil || out.String() != "" {
		t.Errorf("environment = %q, %v", out.String(), err)
	}
	c := shell(t, `cat; echo err >&2; pwd; for fd in 3 4 5; do (: <&$fd) 2>/dev/null && echo open $fd; done`)
	c.Stdin, c.Stdout, c.Stderr, c.Hold = strings.NewReader("in\n"), &out, &out, os.Stdin
	if _, err := c.Run(t.Context()); err != nil || out.String() != "in\nerr\n"+c.Dir+"\n" {
		t.Errorf("output = %q, %v", out.String(), err)
	}
}

func TestCannotStart(t *testing.T) {
	c := shell(t, "")
	testkit.WriteFile(t, filepath.Join(c.Dir, "local"), "#!/bin/sh\n")
	testkit.WriteFile(t, filepath.Join(c.Dir, "orphan"), "#!/no/such/interpreter\n")
	c.Env = proc.Setenv(c.Env, "PATH=.::/bin")
	for name, want := range map[string]error{"absent": exec.ErrNotFound, "local": exec.ErrNotFound, "./orphan": exec.ErrNotFound, "./local": nil} {
		c.Argv = []string{name}
		if _, err := c.Run(t.Context()); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", name, err, want)
		}
	}
}

func TestNothingOutlivesAnExit(t *testing.T) {
	bystander := exec.Command("sleep", "300")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	script, count := family()
	c := shell(t, script+"echo out; exit 3")
	var out strings.Builder
	c.Stdout = &out
	if exit, err := c.Run(t.Context()); err != nil || exit.Code != 3 || out.String() != "out\n" {
		t.Errorf("got %+v, %q, %v", exit, out.String(), err)
	}
	testkit.Gone(t, testkit.PIDs(t, filepath.Join(c.Dir, "pids"), count))
	_ = bystander.Process.Signal(syscall.SIGUSR1)
	if err := bystander.Wait(); bystander.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGUSR1 {
		t.Errorf("a process that was not the command's ended with: %v", err)
	}
}

func TestCancelAsksThenKills(t *testing.T) {
	t.Parallel()
	script, count := family()
	c := shell(t, `trap 'echo > asked' TERM;`+script+`while :; do sleep 0.05; done`)
	ctx, cancel := context.WithCancel(t.Context())
	var exit proc.Exit
	ended := make(chan error)
	go func() {
		var err error
		exit, err = c.Run(ctx)
		ended <- err
	}()
	pids := testkit.PIDs(t, filepath.Join(c.Dir, "pids"), count)
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || exit != (proc.Exit{Code: 137}) {
		t.Errorf("got %+v, %v", exit, err)
	}
	testkit.Gone(t, pids)
	if _, err := os.Stat(filepath.Join(c.Dir, "asked")); err != nil {
		t.Error("SIGTERM did not come first")
	}
}

func TestTimeout(t *testing.T) {
	c := shell(t, "sleep 300")
	c.Timeout = 50 * time.Millisecond
	if exit, err := c.Run(t.Context()); err != nil || !exit.TimedOut || exit.Code == 0 {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestNothingOutlivesAKilledCaller(t *testing.T) {
	for name, sign := range map[string]int{"alone": 1, "with its group": -1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			self, err := os.Executable()
			script, count := family()
			caller := &exec.Cmd{Path: self, Args: []string{"caller", `trap '' TERM;` + script + "wait"},
				Dir: testkit.TempDir(t), Env: testkit.Env(t), SysProcAttr: &syscall.SysProcAttr{Setpgid: true}}
			if err := errors.Join(err, caller.Start()); err != nil {
				t.Fatal(err)
			}
			pids := testkit.PIDs(t, filepath.Join(caller.Dir, "pids"), count)
			_ = syscall.Kill(sign*caller.Process.Pid, syscall.SIGKILL)
			_ = caller.Wait()

			// The family ignores SIGTERM, so it would still be there if the lock went with the caller.
			lock := flock.New(filepath.Join(caller.Dir, "lock"))
			if err := lock.Lock(); err != nil {
				t.Fatal(err)
			}
			defer lock.Unlock()
			testkit.Gone(t, pids)
		})
	}
}

func TestEnvironmentHelpersCopy(t *testing.T) {
	env := []string{"A=1", "AB=2", "A=3"}
	set, unset := proc.Setenv(env, "A=x=y"), proc.Unsetenv(env, "A")
	if proc.Getenv(env, "A") != "3" || !slices.Equal(set, []string{"AB=2", "A=x=y"}) || !slices.Equal(unset, []string{"AB=2"}) || env[0] != "A=1" {
		t.Errorf("env %q, set %q, unset %q", env, set, unset)
	}
}

func TestTailKeepsTheEnd(t *testing.T) {
	tail := proc.Tail{Limit: 4}
	for _, part := range []string{"abc", "defghijkl", "m"} {
		_, _ = tail.Write([]byte(part))
	}
	if tail.String() != "jklm" || tail.Total() != 13 {
		t.Errorf("kept %q of %d", tail.String(), tail.Total())
	}
}
