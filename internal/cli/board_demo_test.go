package cli

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/engine"
	"agent-team/internal/proc"
	"agent-team/internal/testkit/browser"
)

// TestBoardShowsTheDemo also takes the README's picture.
func TestBoardShowsTheDemo(t *testing.T) {
	tab, w := browser.Start(t), newWorkshop(t)
	demo := gjson.Parse(w.run(w.team, "demo", "--json"))
	w.dir, w.env = demo.Get("project").Str, proc.Setenv(w.env, "AGENT_TEAM_HOME="+filepath.Join(demo.Get("dir").Str, "..", ".."))
	tab.Resize(1200, 860)
	tab.Open(w.board())
	tab.Press("Findings")
	tab.Sees(".job", "hello-world-")
	tab.Sees(".bar.bad", "slug")
	tab.Sees(".node.good", "integration")
	tab.Eval("document.activeElement.blur()")
	tab.Photograph("demo")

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
