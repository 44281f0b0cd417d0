package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

// preferences keep Firefox from looking up any host, and from starting processes that it may never need.
const preferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

type firefox struct {
	t     testing.TB
	conn  *websocket.Conn
	page  string // the id of the browsing context
	calls int64
}

// StartFirefox runs Debian's firefox-esr until the test ends.
func StartFirefox(t testing.TB) *Tab {
	t.Helper()
	profile := testkit.TempDir(t)
	testkit.WriteFile(t, filepath.Join(profile, "user.js"), preferences)
	launch(t, command(t, "firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"))
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, addressIn(ctx, profile), nil)
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1) // a screenshot is one message
	f := &firefox{t: t, conn: conn}
	f.call("session.new", params{"capabilities": params{}})
	f.call("session.subscribe", params{"events": []string{"log.entryAdded"}})
	f.page = f.call("browsingContext.create", params{"type": "tab"}).Get("context").Str
	return newTab(t, f)
}

// addressIn waits until Firefox has written its port into the profile. It returns "" when ctx ends first.
func addressIn(ctx context.Context, profile string) string {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		data, _ := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json")) // it is not there at first
		if gjson.ValidBytes(data) {
			return fmt.Sprintf("ws://127.0.0.1:%d/session", gjson.GetBytes(data, "ws_port").Int())
		}
	}
	return ""
}

func (f *firefox) call(method string, arguments params) gjson.Result {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	f.calls++
	message, err := json.Marshal(params{"id": f.calls, "method": method, "params": arguments})
	must(f.t, err)
	must(f.t, f.conn.Write(ctx, websocket.MessageText, message))
	for {
		_, data, err := f.conn.Read(ctx)
		must(f.t, err)
		reply := gjson.ParseBytes(data)
		switch {
		case reply.Get("params.type").Str == "javascript" && reply.Get("params.level").Str == "error":
			f.t.Errorf("the page reports: %s", reply.Get("params"))
		case reply.Get("id").Int() != f.calls:
		case reply.Get("error").Exists(), reply.Get("result.exceptionDetails").Exists():
			f.t.Fatalf("%s: %s", message, data)
		default:
			return reply.Get("result")
		}
	}
}

func (f *firefox) open(url string) {
	f.call("browsingContext.navigate", params{"context": f.page, "url": url, "wait": "complete"})
}

func (f *firefox) resize(width, height int) {
	f.call("browsingContext.setViewport", params{"context": f.page, "viewport": params{"width": width, "height": height}})
}

// evaluate has the page write the value as JSON, since the protocol has a form of its own for objects.
func (f *firefox) evaluate(expression string) gjson.Result {
	f.t.Helper()
	reply := f.call("script.evaluate", params{
		"expression": "Promise.resolve((" + expression + ")).then(JSON.stringify)",
		"target":     params{"context": f.page}, "awaitPromise": true,
	})
	return gjson.Parse(reply.Get("result.value").Str)
}

// perform gives the actions to the keyboard, for the device "key", or to the mouse, for "pointer".
func (f *firefox) perform(device string, actions ...params) {
	source := params{"type": device, "id": device, "actions": actions}
	f.call("input.performActions", params{"context": f.page, "actions": []params{source}})
}

// pressEnter sends the character that stands for that key in WebDriver.
func (f *firefox) pressEnter() { f.insert("\ue006") }

func (f *firefox) insert(text string) {
	var keys []params
	for _, key := range text {
		keys = append(keys, params{"type": "keyDown", "value": string(key)}, params{"type": "keyUp", "value": string(key)})
	}
	f.perform("key", keys...)
}

// mouse leaves it to Firefox to count the clicks of a series.
func (f *firefox) mouse(isDown bool, x, y float64, _ int) {
	kind := "pointerUp"
	if isDown {
		kind = "pointerDown"
	}
	f.perform("pointer", params{"type": "pointerMove", "x": int(x), "y": int(y)}, params{"type": kind, "button": 0})
}

func (f *firefox) screenshot() string {
	return f.call("browsingContext.captureScreenshot", params{"context": f.page}).Get("data").Str
}
