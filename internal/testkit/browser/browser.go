// Package browser drives headless Chromium over its debugging pipe, and Firefox by WebDriver BiDi.
package browser

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

const patience = time.Minute

// Tab is the one page of a browser. An uncaught exception fails the test, and in Chromium a breach of the page's policy.
type Tab struct {
	t      testing.TB
	driver driver
}

// driver is what each browser's protocol does in its own way. A method that fails ends the test.
type driver interface {
	open(url string)
	resize(width, height int)
	// evaluate awaits the expression. It returns nothing when the page went meanwhile, so that Await asks the next one.
	evaluate(expression string) gjson.Result
	pressEnter()
	insert(text string)
	// mouse presses or releases the left button, for the nth click of a series.
	mouse(isDown bool, x, y float64, nth int)
	screenshot() (base64 string)
}

type params = map[string]any

func newTab(t testing.TB, d driver) *Tab {
	tab := &Tab{t, d}
	tab.Resize(1200, 900)
	return tab
}

// command prepares to run a browser. Without it on PATH the test is skipped, or fails when AGENT_TEAM_REQUIRE_AGENTS is 1.
func command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("AGENT_TEAM_REQUIRE_AGENTS") != "1" {
		t.Skip(program + " is not on PATH")
	}
	must(t, err)
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.SysProcAttr = testkit.Env(t), &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// launch runs the browser until the test ends.
func launch(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	// Wait then also waits for its helpers, which share this stream, to stop writing to folders that are about to go.
	cmd.Stderr, cmd.WaitDelay = io.Discard, 10*time.Second
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("drive the browser: %v", err)
	}
}
