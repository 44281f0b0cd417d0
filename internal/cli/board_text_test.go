package cli

import (
	"strings"
	"testing"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
)

// markup would show as an element, or set window.hit, anywhere that it was not kept as text.
const markup = `</pre></title></textarea>'><img src=x onerror=hit=1><script>hit=1</script>`

// runWithMarkup leaves a finished run of two squads that has markup in all that a model or a repository can write.
func runWithMarkup(t *testing.T) *workshop {
	w := newWorkshop(t)
	w.write("markup", markup+"\n")
	w.write("plan.json", strings.ReplaceAll(`{"summary": "summary @",
"squads": [{"id": "back", "charter": "@", "owns": ["api*"]}, {"id": "front", "charter": "@", "owns": ["ui*"]}],
"contract": [{"name": "clause @", "spec": "@", "provider": "back", "consumers": ["front"]}],
"subtasks": [
 {"id": "api", "squad": "back", "title": "title @", "goal": "goal @", "acceptance": ["@"], "constraints": ["@"], "files": ["api*"], "test": "cat $WORK/markup # @"},
 {"id": "api2", "squad": "back", "title": "More", "goal": "g", "acceptance": ["c"], "files": ["api2*"], "depends_on": ["api"]},
 {"id": "ui", "squad": "front", "title": "Screen", "goal": "g", "acceptance": ["c"], "files": ["ui*"]}]}`, "@", markup))
	w.write("script/execute", `cp "$WORK/markup" "$TEAM_SUBTASK<img src=x>.txt"; printf 'reply \342\200\256'; cat "$WORK/markup"`)
	w.write("script/verify", `echo "- minor: finding $(cat "$WORK/markup")"; echo 'VERDICT: pass'`)
	w.write("script/audit", `echo "- minor: risk $(cat "$WORK/markup")"; echo 'VERDICT: approve'`)
	w.run(w.team, "run", "t\u202eask "+markup)
	return w
}

const noMarkup = `!window.hit && !document.querySelector("img, body script") && !document.body.innerText.includes("\u202e")`

func TestBoardShowsMarkupAsText(t *testing.T) {
	tab := browser.Start(t)
	w := runWithMarkup(t)
	w.write("home/runs/0<img src=x>/journal.jsonl", markup+"\n")
	tab.Open(w.board())
	sees := func(selector, text string) {
		t.Helper()
		tab.Sees(selector, text)
		tab.Await(noMarkup)
	}
	sees("h1", "task "+markup)
	sees("nav", markup)
	sees(".node", "title "+markup)
	sees(".job", "goal "+markup)
	tab.Press("Events")
	sees(".events", "finding "+markup)
	tab.Press("1 run skipped")
	sees(".skipped", "0<img src=x>/journal.jsonl is damaged")
	for _, page := range []struct{ tab, unfold, selector, text string }{
		{"Gates", "green", ".job pre", markup},
		{"Findings", "", ".job", "finding " + markup},
		{"Transcript", "done execute", ".job pre", "reply " + markup},
		{"Diff", "", ".job .added", markup},
		{"Caught", "", ".record", "risk " + markup},
		{"Caught", "", ".record", "finding " + markup},
		{"Result", "", ".record .file summary", "<img src=x>"},
		{"Task", "", ".record", "task " + markup},
		{"Contract", "", ".record", "clause " + markup},
	} {
		if tab.Press(page.tab); page.unfold != "" {
			tab.Press(page.unfold)
		}
		tab.Point(page.selector, "")
		sees(page.selector, page.text)
	}
	tab.Resize(1200, 1300)
	tab.Photograph("squads")

	tab.Press("front")
	tab.Await(`[...document.querySelectorAll(".node, .bar")].every(e => !e.textContent.includes("api"))`)
	tab.Sees(".node", "Screen")
}

func TestReportPageShowsMarkupAsText(t *testing.T) {
	testkit.Exhaustive(t)
	tab := browser.Start(t)
	w := runWithMarkup(t)
	tab.Open("file://" + w.write("report.html", w.run(w.team, "report", "--html")))
	for _, field := range []string{"task ", "summary ", "title ", "reply ", "finding "} {
		tab.Sees("body", field+markup)
	}
	tab.Point(".added", "")
	tab.Sees(".added", markup)
	tab.Await(noMarkup)
}
