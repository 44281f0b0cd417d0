package browser

import (
	"bufio"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

type chromium struct {
	t       testing.TB
	to      *os.File
	from    *os.File
	replies *bufio.Reader
	session string
	calls   int64
}

// Start runs Chromium until the test ends.
func Start(t testing.TB) *Tab {
	t.Helper()
	cmd := command(t, "chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+testkit.TempDir(t),
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--hide-scrollbars", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it will not start as root otherwise
	}
	in, to, err := os.Pipe()
	must(t, err)
	defer in.Close()
	from, out, err := os.Pipe()
	must(t, err)
	defer out.Close()
	t.Cleanup(func() { _, _ = to.Close(), from.Close() })
	cmd.ExtraFiles = []*os.File{in, out}
	launch(t, cmd)
	c := &chromium{t: t, to: to, from: from, replies: bufio.NewReader(from)}
	target := c.call("Target.createTarget", params{"url": "about:blank"}).Get("targetId").Str
	c.session = c.call("Target.attachToTarget", params{"targetId": target, "flatten": true}).Get("sessionId").Str
	c.call("Runtime.enable", nil)
	c.call("Log.enable", nil)
	c.call("Emulation.setFocusEmulationEnabled", params{"enabled": true})
	return newTab(t, c)
}

func (c *chromium) call(method string, arguments params) gjson.Result {
	c.t.Helper()
	c.calls++
	message, err := json.Marshal(struct {
		ID      int64  `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{c.calls, c.session, method, arguments})
	must(c.t, err)
	_, err = c.to.Write(append(message, 0))
	must(c.t, err)
	must(c.t, c.from.SetReadDeadline(time.Now().Add(patience)))
	for {
		text, err := c.replies.ReadString(0)
		must(c.t, err)
		reply := gjson.Parse(text)
		switch {
		case reply.Get("method").Str == "Runtime.exceptionThrown", reply.Get("params.entry.source").Str == "security":
			c.t.Errorf("the page reports: %s", reply.Get("params"))
		case reply.Get("id").Int() != c.calls:
		case strings.Contains(reply.Get("error.message").Str, "navigated") && method == "Runtime.evaluate":
			return gjson.Result{}
		case reply.Get("error").Exists(), reply.Get("result.exceptionDetails").Exists():
			c.t.Fatalf("%s: %s", message, text)
		default:
			return reply.Get("result")
		}
	}
}

func (c *chromium) open(url string) { c.call("Page.navigate", params{"url": url}) }

func (c *chromium) resize(width, height int) {
	c.call("Emulation.setDeviceMetricsOverride",
		params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

func (c *chromium) evaluate(expression string) gjson.Result {
	c.t.Helper()
	reply := c.call("Runtime.evaluate", params{"expression": expression, "returnByValue": true, "awaitPromise": true})
	return reply.Get("result.value")
}

func (c *chromium) pressEnter() {
	for _, kind := range []string{"keyDown", "keyUp"} {
		c.call("Input.dispatchKeyEvent", params{"type": kind, "key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"})
	}
}

func (c *chromium) insert(text string) { c.call("Input.insertText", params{"text": text}) }

func (c *chromium) mouse(isDown bool, x, y float64, nth int) {
	kind := "mouseReleased"
	if isDown {
		kind = "mousePressed"
	}
	c.call("Input.dispatchMouseEvent", params{"type": kind, "x": x, "y": y, "button": "left", "clickCount": nth})
}

func (c *chromium) screenshot() string { return c.call("Page.captureScreenshot", nil).Get("data").Str }

// call speaks Chromium's own protocol, for what no test needs of Firefox.
func (tab *Tab) call(method string, arguments params) gjson.Result {
	tab.t.Helper()
	c, isChromium := tab.driver.(*chromium)
	if !isChromium {
		tab.t.Fatalf("only Chromium has %s", method)
	}
	return c.call(method, arguments)
}
