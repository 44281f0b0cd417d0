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
func (tab *Tab) Open(url string) { tab.driver.open(url) }

// Resize sets the size of the window.
func (tab *Tab) Resize(width, height int) { tab.driver.resize(width, height) }

// Eval returns the value of a JavaScript expression, in which each %s is one of texts as a literal.
func (tab *Tab) Eval(expression string, texts ...string) gjson.Result {
	tab.t.Helper()
	var literals []any
	for _, text := range texts {
		literal, _ := json.Marshal(text) // a string always can be
		literals = append(literals, literal)
	}
	return tab.driver.evaluate(fmt.Sprintf(expression, literals...))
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
	tab.driver.pressEnter()
}

// Type puts text in place of what the visible field with this name holds.
func (tab *Tab) Type(name, text string) {
	tab.t.Helper()
	tab.Await(`[...document.getElementsByName(%s)].some(e => (e.focus(), e.select(), document.activeElement === e))`, name)
	tab.driver.insert(text)
}

// Choose picks the value in the select with this name.
func (tab *Tab) Choose(name, value string) {
	tab.t.Helper()
	tab.Await(`[...document.getElementsByName(%[1]s)].some(e =>
		(e.value = %[2]s, e.value === %[2]s) && e.dispatchEvent(new Event("input")))`, name, value)
}

// Holds waits until the field with this name has the text.
func (tab *Tab) Holds(name, text string) {
	tab.t.Helper()
	tab.Await(`[...document.getElementsByName(%s)].some(e => e.checkVisibility() && e.value.includes(%s))`, name, text)
}

// Attach chooses the file in the page's file chooser.
func (tab *Tab) Attach(path string) {
	tab.t.Helper()
	const chooser = `document.querySelector("[type=file]")`
	tab.Await(chooser)
	id := tab.call("Runtime.evaluate", params{"expression": chooser}).Get("result.objectId").Str
	tab.call("DOM.setFileInputFiles", params{"objectId": id, "files": []string{path}})
}

// Reload loads the page again, and returns once the old one is gone.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.Eval("window.old = true")
	tab.call("Page.reload", nil)
	tab.Await("!window.old")
}

// Pointer is a place in the window.
type Pointer struct {
	tab  *Tab
	x, y float64
}

// Point scrolls to the first thing that matches the selector and whose text begins with label, and points at it.
func (tab *Tab) Point(selector, label string) Pointer {
	tab.t.Helper()
	const find = `[...document.querySelectorAll(%s)].find(e => !e.disabled && e.textContent.startsWith(%s))`
	tab.Await(find, selector, label)
	box := tab.Eval(`(async (e) => {
		e.scrollIntoView({block: "center"});
		await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
		return e.getBoundingClientRect().toJSON();
	})(`+find+")", selector, label)
	return Pointer{tab, box.Get("x").Num + box.Get("width").Num/2, box.Get("y").Num + box.Get("height").Num/2}
}

// Click is the nth click of a series: 2 is the second of a double click. Each of meanwhile runs while the button is down.
func (p Pointer) Click(nth int, meanwhile ...func()) {
	p.tab.t.Helper()
	p.tab.driver.mouse(true, p.x, p.y, nth)
	for _, do := range meanwhile {
		do()
	}
	p.tab.driver.mouse(false, p.x, p.y, nth)
}

// Photograph saves NAME-light.png and NAME-dark.png, or NAME-firefox.png, if AGENT_TEAM_SCREENSHOTS names a folder.
func (tab *Tab) Photograph(name string) {
	tab.t.Helper()
	dir := os.Getenv("AGENT_TEAM_SCREENSHOTS")
	if dir == "" {
		return
	}
	save := func(look string) {
		png, err := base64.StdEncoding.DecodeString(tab.driver.screenshot())
		must(tab.t, err)
		must(tab.t, os.WriteFile(filepath.Join(dir, name+"-"+look+".png"), png, 0o644))
	}
	if _, isFirefox := tab.driver.(*firefox); isFirefox {
		save("firefox")
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		tab.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}})
		save(scheme)
	}
}
