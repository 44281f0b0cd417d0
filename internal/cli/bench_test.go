package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/engine"
)

// BenchmarkNext reports how long after a verdict is recorded a waiting next has exited. The target is 100 ms.
func BenchmarkNext(b *testing.B) {
	var delays []time.Duration
	for b.Loop() {
		w := newWorkshop(b)
		// The verdict is late, so that next is waiting by then, and the engine goes on working after it.
		w.write("script/verify", "sleep 0.3; echo 'VERDICT: pass'")
		w.write("script/review", "hang")
		id := strings.TrimSpace(w.run(w.team, "run", "--detach", "task"))
		var seq gjson.Result
		var returned time.Time
		for !seq.Exists() {
			out := w.run(w.team, "next", "--json")
			returned, seq = time.Now(), gjson.Get(out, `events.#(text%"*verify by*").seq`)
			if !seq.Exists() && gjson.Get(out, "status").Str != "running" {
				b.Fatalf("there was no verdict:\n%s", out)
			}
		}
		reader, err := engine.Read(filepath.Join(w.work, "home", "runs", id))
		if err != nil {
			b.Fatal(err)
		}
		delays = append(delays, returned.Sub(reader.Events[seq.Int()-1].Time))
		w.run(w.team, "stop")
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(delays[len(delays)-1].Seconds()*1000, "worst-ms")
}

// BenchmarkIdleEngine reports the share of a core that a detached engine takes while a request is open. The target is under 1%.
func BenchmarkIdleEngine(b *testing.B) {
	if _, err := os.Stat("/proc/self/schedstat"); err != nil {
		b.Skip("it reads another process's CPU time from Linux's /proc")
	}
	w := newWorkshop(b)
	id := gjson.Get(w.run(w.team, "run", "--session", "--approve", "--json", "task"), "run").Str
	if out := w.run(w.team, "status", "--json"); gjson.Get(out, "status").Str != "waiting" {
		b.Fatalf("the engine is not idle:\n%s", out)
	}
	pid := strings.TrimSpace(w.read(filepath.Join("home", "runs", id, "engine.lock")))
	before := cpuTime(b, pid)
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(cpuTime(b, pid)-before).Seconds()/b.Elapsed().Seconds(), "%core")
}

// cpuTime adds up the threads' nanoseconds, since the ticks in a process's stat are too coarse for an idle one.
func cpuTime(b *testing.B, pid string) (total time.Duration) {
	b.Helper()
	threads, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", "schedstat"))
	for _, thread := range threads {
		data, _ := os.ReadFile(thread) // a thread may have ended
		nanoseconds, _, _ := strings.Cut(string(data), " ")
		used, _ := time.ParseDuration(nanoseconds + "ns")
		total += used
	}
	if total == 0 {
		b.Fatalf("no CPU time is recorded for process %s", pid)
	}
	return total
}
