// Package browser drives headless Chromium over its debugging pipe.
package browser

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

const patience = time.Minute

// Tab is the one page of a browser. An uncaught exception or a breach of the page's policy fails the test.
type Tab struct {
	t       testing.TB
	to      *os.File
	from    *os.File
	replies *bufio.Reader
	session string
	calls   int64
}

type params = map[string]any

// Start runs Chromium until the test ends. Without one on PATH the test is skipped, or fails when AGENT_TEAM_REQUIRE_AGENTS is 1.
func Start(t testing.TB) *Tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("AGENT_TEAM_REQUIRE_AGENTS") != "1" {
		t.Skip("chromium is not on PATH")
	}
	tab := &Tab{t: t}
	tab.must(err)
	cmd := exec.Command(path, "--headless", "--remote-debugging-pipe", "--user-data-dir="+testkit.TempDir(t),
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--hide-scrollbars", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it will not start as root otherwise
	}
	in, to, err := os.Pipe()
	tab.must(err)
	defer in.Close()
	from, out, err := os.Pipe()
	tab.must(err)
	defer out.Close()
	cmd.Env, cmd.ExtraFiles, cmd.SysProcAttr = testkit.Env(t), []*os.File{in, out}, &syscall.SysProcAttr{Setpgid: true}
	// Wait then also waits for its helpers, which share this stream, to stop writing to folders that are about to go.
	cmd.Stderr, cmd.WaitDelay = &strings.Builder{}, 10*time.Second
	tab.must(cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_, _, _ = cmd.Wait(), to.Close(), from.Close()
	})
	tab.to, tab.from, tab.replies = to, from, bufio.NewReader(from)
	target := tab.call("Target.createTarget", params{"url": "about:blank"}).Get("targetId").Str
	tab.session = tab.call("Target.attachToTarget", params{"targetId": target, "flatten": true}).Get("sessionId").Str
	tab.call("Runtime.enable", nil)
	tab.call("Log.enable", nil)
	tab.call("Emulation.setFocusEmulationEnabled", params{"enabled": true})
	tab.Resize(1200, 900)
	return tab
}

func (tab *Tab) call(method string, arguments params) gjson.Result {
	tab.t.Helper()
	tab.calls++
	message, err := json.Marshal(struct {
		ID      int64  `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{tab.calls, tab.session, method, arguments})
	tab.must(err)
	_, err = tab.to.Write(append(message, 0))
	tab.must(err)
	tab.must(tab.from.SetReadDeadline(time.Now().Add(patience)))
	for {
		text, err := tab.replies.ReadString(0)
		tab.must(err)
		reply := gjson.Parse(text)
		switch {
		case reply.Get("method").Str == "Runtime.exceptionThrown", reply.Get("params.entry.source").Str == "security":
			tab.t.Errorf("the page reports: %s", reply.Get("params"))
		case reply.Get("id").Int() != tab.calls:
		case strings.Contains(reply.Get("error.message").Str, "navigated") && method == "Runtime.evaluate":
			return gjson.Result{} // the page went meanwhile, and Await asks the next one
		case reply.Get("error").Exists(), reply.Get("result.exceptionDetails").Exists():
			tab.t.Fatalf("%s: %s", message, text)
		default:
			return reply.Get("result")
		}
	}
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatalf("drive chromium: %v", err)
	}
}
