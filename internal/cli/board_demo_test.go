package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"
	"github.com/tidwall/gjson"

	"agent-team/internal/engine"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
)

// TestBoardShowsTheDemo also takes the README's picture.
func TestBoardShowsTheDemo(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	_, command, _ := strings.Cut(w.run("sh", "-c", `"$0" demo 2>&1`, w.team), "on the board: ")
	words, err := shlex.Split(command)
	if err != nil || len(words) != 6 {
		t.Fatalf("the demo ends with %q: %v", command, err)
	}
	url, _ := w.serve(w.command("bash", "-c", command)) // bash makes way for its last command, which so gets the signal
	w.dir, w.env = words[1], proc.Setenv(w.env, words[3])
	tab.Resize(1200, 1025)
	tab.Open(url)
	tab.Press("initials")
	tab.Press("Findings")
	tab.Sees(".job", "No findings")
	tab.Reload()
	tab.Sees(".job", "No findings")
	tab.Sees(".node[aria-pressed=true]", "verifier scripted-critic")
	tab.Press("slug")
	tab.Sees(".job .badge", "regression")
	tab.Sees(".bar.bad", "slug")
	tab.Sees(".node.good", "integration")
	tab.Sees(".record", "5 files")
	tab.Eval("document.activeElement.blur(), scrollTo(0, 0)")
	// The picture is published, so it names no folder of the machine that took it.
	tab.Await(`[...document.querySelectorAll(".standing *")].flatMap((e) => [...e.childNodes])
		.some((text) => text.data?.includes(%[1]s) && (text.data = text.data.replace(%[1]s, "~/project")))`, w.dir)
	tab.Photograph("demo")
	tab.Press("lib/shout.sh:2")
	tab.Sees(`.job [data-path="lib/shout.sh"] .line + .finding`, "now uses echo")
	tab.Photograph("demo-finding")

	tab.Resize(1000, 1200)
	tab.Open("file://" + w.write("report.html", w.run(w.team, "report", "--html")))
	tab.Sees("li", "verified by scripted-critic after 1 rework")
	tab.Photograph("report")
}

// BenchmarkBoard reports how long after an event is recorded the page has drawn it. The target is 250 ms.
func BenchmarkBoard(b *testing.B) {
	tab, w := browser.Start(b), newWorkshop(b)
	w.write("script/execute", "hang")
	status := gjson.Parse(w.run(w.team, "run", "--detach", "--json", "task"))
	tab.Open(w.board())
	tab.Sees(".events", "execute")
	tab.Eval(`drawn = [], void new MutationObserver(() => requestAnimationFrame(() => drawn.push(Date.now())))
		.observe(document.querySelector(".record"), {childList: true, subtree: true})`)
	var delays []time.Duration
	for b.Loop() {
		tab.Eval("drawn = []")
		w.run(w.team, "tell", status.Get("run").Str, "a note")
		tab.Await("drawn.length")
		reader, err := engine.Read(status.Get("dir").Str)
		if err != nil {
			b.Fatal(err)
		}
		delays = append(delays, time.UnixMilli(tab.Eval("drawn[0]").Int()).Sub(reader.Events[len(reader.Events)-1].Time))
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(delays[len(delays)-1].Seconds()*1000, "worst-ms")
}

// BenchmarkBoardChange reports how long after asking a change of 300 files and 30,000 lines is drawn. The target is 1 s.
func BenchmarkBoardChange(b *testing.B) {
	tab, w := browser.Start(b), newWorkshop(b)
	w.write("script/execute", `for n in $(seq 300); do seq -f "line %g of a file, about as long as one of code" 100 >"f$n.txt"; done; echo ok`)
	w.run(w.team, "run", "--quick", "task")
	tab.Open(w.board() + "#/run/" + w.latestRun() + "?record=Events")
	tab.Sees(".events", "done")
	var delays []float64
	for b.Loop() {
		tab.Reload()
		tab.Point(".record button", "Result")
		delays = append(delays, tab.Eval(`(async () => {
			const began = performance.now();
			document.querySelector(".record button").click();
			do await new Promise(requestAnimationFrame); while (document.querySelectorAll(".added").length < 30000);
			await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
			return performance.now() - began;
		})()`).Num)
		tab.Press("Events")
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2], "median-ms")
	b.ReportMetric(delays[len(delays)-1], "worst-ms")
}
