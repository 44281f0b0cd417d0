package browser

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
)

// Open goes to the address.
func (tab *Tab) Open(url string) { tab.call("Page.navigate", params{"url": url}) }

// Resize sets the size of the window.
func (tab *Tab) Resize(width, height int) {
	tab.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// Eval returns the value of a JavaScript expression, in which each %s is one of texts as a literal.
func (tab *Tab) Eval(expression string, texts ...string) gjson.Result {
	tab.t.Helper()
	var literals []any
	for _, text := range texts {
		literal, _ := json.Marshal(text) // a string always can be
		literals = append(literals, literal)
	}
	return tab.call("Runtime.evaluate", params{
		"expression": fmt.Sprintf(expression, literals...), "returnByValue": true, "awaitPromise": true,
	}).Get("result.value")
}

// Await waits until an expression, written as for Eval, is true.
func (tab *Tab) Await(expression string, texts ...string) {
	tab.t.Helper()
	for deadline := time.Now().Add(patience); !tab.Eval("Boolean("+expression+")", texts...).Bool(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tab.t.Fatalf("gave up waiting for %s %q; the page says:\n%s", expression, texts, tab.Eval("document.body.innerText"))
		}
	}
}

// Sees waits until something that matches the selector shows the text.
func (tab *Tab) Sees(selector, text string) {
	tab.t.Helper()
	tab.Await("[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.innerText.includes(%s))", selector, text)
}

// Press works the control whose text begins with label, by keyboard alone. It fails for one that Tab would not reach.
func (tab *Tab) Press(label string) {
	tab.t.Helper()
	tab.Await(`[...document.querySelectorAll("button, a, summary")].some(e =>
		e.tabIndex >= 0 && e.textContent.startsWith(%s) && (e.focus(), document.activeElement === e))`, label)
	for _, kind := range []string{"keyDown", "keyUp"} {
		tab.call("Input.dispatchKeyEvent", params{"type": kind, "key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"})
	}
}

// Type puts text in place of what the visible field with this name holds.
func (tab *Tab) Type(name, text string) {
	tab.t.Helper()
	tab.Await(`[...document.getElementsByName(%s)].some(e => (e.focus(), e.select(), document.activeElement === e))`, name)
	tab.call("Input.insertText", params{"text": text})
}

// Photograph saves NAME-light.png and NAME-dark.png, if AGENT_TEAM_SCREENSHOTS names a folder for them.
func (tab *Tab) Photograph(name string) {
	tab.t.Helper()
	dir := os.Getenv("AGENT_TEAM_SCREENSHOTS")
	if dir == "" {
		return
	}
	tab.Eval("scrollTo(0, 0)")
	for _, scheme := range []string{"dark", "light"} {
		tab.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}})
		png, err := base64.StdEncoding.DecodeString(tab.call("Page.captureScreenshot", nil).Get("data").Str)
		tab.must(err)
		tab.must(os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), png, 0o644))
	}
}
