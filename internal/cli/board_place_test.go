package cli

import (
	"math"
	"testing"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
)

// runThatWaitsForTheReader has subtask a judged, reworked and judged again, and b fail, each at a signal.
// The rework renames short.txt, adds lines above the one that is read, moves a block and drops the end of large.txt.
func runThatWaitsForTheReader(t *testing.T) *workshop {
	w := newWorkshop(t)
	w.editRoster(`"assignment"`, `"rules": {"max_rework_cycles": 1}, "assignment"`)
	w.write("plan.json", `{"subtasks": [{"id": "a", "goal": "g", "acceptance": ["c"]},
{"id": "b", "goal": "g", "acceptance": ["c"], "test": "grep -q good b.txt"}]}`)
	w.write("script/execute-a-1", `seq -f 'short %g' 300 >short.txt; seq -f 'large %g' 900 >large.txt; echo done`)
	w.write("script/verify-a-1", `await verdict
printf -- '- blocking: %s is wrong\n' large.txt:10 short.txt:140 short.txt:145 short.txt:160; echo 'VERDICT: fail'`)
	w.write("script/execute-a-2", `await rework; rm short.txt; seq -f 'large %g' -70 899 >large.txt
(seq -f 'new %g' 60; seq -f 'short %g' 121 300; seq -f 'short %g' 120) >tall.txt; echo done`)
	w.write("script/verify-a-2", `await pass; pass`)
	w.write("script/execute-b", `await failure; echo bad >b.txt; echo done`)
	w.run(w.team, "run", "--detach", "task")
	return w
}

func TestBoardNewsNeverMovesTheReader(t *testing.T) {
	testkit.Exhaustive(t)
	for name, start := range map[string]func(testing.TB) *browser.Tab{"Chromium": browser.Start, "Firefox": browser.StartFirefox} {
		t.Run(name, func(t *testing.T) {
			tab := start(t)
			readsThroughTheNews(t, tab, runThatWaitsForTheReader(t))
		})
	}
}

func readsThroughTheNews(t *testing.T, tab *browser.Tab, w *workshop) {
	// read notes where an element is, and selects its text or nothing.
	read := func(selector, text string, selects bool) {
		tab.Point(selector, text)
		tab.Eval(`void (line = [...document.querySelectorAll(%s)].find((e) => e.textContent.startsWith(%s)))`, selector, text)
		tab.Eval(`getSelection().removeAllRanges(), place = line.getBoundingClientRect().top`)
		if selects {
			tab.Eval(`getSelection().selectAllChildren(line)`)
		}
	}
	stillReads := func(after, selection string) {
		t.Helper()
		got := tab.Eval(`(async () => {
			await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
			const moved = line.getBoundingClientRect().top - place;
			return {shown: line.checkVisibility(), moved, selection: getSelection().toString().trim()};
		})()`)
		// Browsers scroll by whole pixels and lay out by fractions of one. A line is 19 high.
		const rounding = 3
		isStill := math.Abs(got.Get("moved").Num) <= rounding
		if !got.Get("shown").Bool() || !isStill || got.Get("selection").Str != selection {
			t.Errorf("after %s the reader has %s, want no move and the selection %q", after, got, selection)
		}
	}
	// The files that are out of view have no innerText, so this asks for the elements.
	awaitIn := func(selector string) { tab.Await(`document.querySelector(%s)`, ".job "+selector) }

	// The panel is only scrolled to, and never touched.
	url := w.board()
	tab.Open(url)
	tab.Sees(".events", "verify: critic started")
	read(".job dd", "g", false)
	w.write("failure", "")
	tab.Sees(".node.bad", "failed")
	stillReads("another subtask's failure", "")
	tab.Await(`document.querySelector(".job select").value === "a"`)

	tab.Press("Diff")
	tab.Point(".job .file > summary", "large.txt").Click(1)
	tab.Point(`.job [data-path="large.txt"] [data-new="900"]`, "").Click(1)
	tab.Type("comment", "LOST")
	tab.Point(`.job [data-path="short.txt"] [data-new="148"]`, "").Click(1)
	tab.Type("comment", "MINE")
	tab.Eval("document.activeElement.blur()")
	read(".job .line", "short 150", true)
	w.write("verdict", "")
	awaitIn(".finding")
	stillReads("a verdict", "short 150")
	tab.Photograph("verdict")

	w.write("rework", "")
	awaitIn(`.file[data-path="tall.txt"]`)
	stillReads("a rework", "short 150")
	if number := tab.Eval(`line.firstChild.dataset.new`).Str; number != "90" {
		files := tab.Eval(`[...document.querySelectorAll(".job .file")].map((file) => file.dataset.path)`)
		t.Errorf("the line has the number %s, want 90; the page has %s, and git:\n%s", number, files,
			w.run("git", "log", "--all", "--name-status", "--format=%h %s%d"))
	}
	findsTheComments(tab)

	// The large file has no open finding after this, so a new page would draw it folded. The run ends as well.
	read(".job .line", "large 500", false)
	w.write("pass", "")
	tab.Sees(runStatus, "failed")
	tab.Await(`!document.querySelector(".job .finding.open")`)
	stillReads("the end of the run", "")
	tab.Photograph("ended")

	// What the reader opens grows downwards, wherever it is in the window.
	tab.Press("Transcript")
	tab.Press("done execute")
	tab.Sees(".job", "Brief")
	read(".job summary", "done execute", false)
	tab.Eval(`scrollBy(0, place - 100), place = line.getBoundingClientRect().top`)
	tab.Press("done execute")
	tab.Await(`!document.querySelector(".job pre")`)
	tab.Press("done execute")
	tab.Sees(".job pre", "done")
	stillReads("opening a call", "")

	// A new page has no earlier drawing to carry the comments from.
	draftsAreSaved(tab)
	tab.Open("about:blank")
	tab.Open(url + "#/run/" + w.latestRun() + "?job=a&tab=Diff")
	findsTheComments(tab)
}

// findsTheComments waits until one stands under its moved line, and the other says that its line is gone.
func findsTheComments(tab *browser.Tab) {
	const comment = `document.querySelector('.job [data-path="' + %s + '"] .comment')`
	tab.Await(comment+`?.previousElementSibling?.textContent === "short 148"`, "tall.txt")
	tab.Await(comment+`?.textContent.includes("tall.txt:88")`, "tall.txt")
	tab.Await(comment+`?.textContent.includes("large.txt:900. Its line is gone")`, "large.txt")
}
