package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/store"
)

// BenchmarkHistory times whole commands over 1,000 past runs. The targets are 20 ms for status, and 300 ms for runs and stats.
func BenchmarkHistory(b *testing.B) {
	w := newWorkshop(b)
	_, said, _ := strings.Cut(w.run("sh", "-c", `"$0" demo 2>&1`, w.team), "on the board: cd ")
	project := strings.Fields(said)[0]
	runs := filepath.Join(filepath.Dir(project), "home", "runs")
	demo, _ := filepath.Glob(filepath.Join(runs, "2*"))
	events := lifelike(b, demo[0])
	var size int64
	for i := range 1000 {
		size = writeJournal(b, filepath.Join(runs, fmt.Sprintf("30000101-000000-%03d", i)), events)
	}
	w.dir, w.env = project, append(w.env, "AGENT_TEAM_HOME="+filepath.Dir(runs))
	for _, command := range []string{"status", "runs", "stats", "runs --json"} {
		b.Run(command, func(b *testing.B) {
			var times, cpu []time.Duration
			for b.Loop() {
				cmd, began := w.command(w.team, strings.Fields(command)...), time.Now()
				if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "skipped") {
					b.Fatalf("%v\n%.500s", err, out)
				}
				times, cpu = append(times, time.Since(began)), append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			}
			b.ReportMetric(slices.Min(times).Seconds()*1000, "best-ms")
			b.ReportMetric(slices.Min(cpu).Seconds()*1000, "cpu-ms")
			b.ReportMetric(float64(size)/1000, "kB/journal")
		})
	}
}

// lifelike returns the run's events as real members would have made it: with tools, long replies and costs.
func lifelike(b *testing.B, dir string) []journal.Event {
	reader, err := runstate.Read(dir)
	if err != nil {
		b.Fatal(err)
	}
	var events []journal.Event
	for _, e := range reader.Events {
		if e.Type == journal.CallFinished {
			for i := range 15 {
				tool := &journal.Activity{Call: e.Call.ID, What: fmt.Sprintf("Read internal/server/handler%d.go", i)}
				events = append(events, journal.Event{Type: journal.Active, Time: e.Time, Activity: tool})
			}
			e.Call.Reply += strings.Repeat("The handler now checks its \"id\" first, and a test shows it.\n", 25)
			e.Call.Usage = backend.Usage{Input: 9000, Cached: 120000, Output: 2500, USD: new(0.21)}
		}
		events = append(events, e)
	}
	return events
}

// writeJournal records the events as the engine of a run in dir would have, and returns the journal's size.
func writeJournal(b *testing.B, dir string, events []journal.Event) int64 {
	if err := store.MakeDir(dir); err != nil {
		b.Fatal(err)
	}
	log, err := store.OpenLog(journal.Path(dir))
	if err != nil {
		b.Fatal(err)
	}
	defer log.Close()
	state := runstate.NewState(dir)
	for i, e := range events {
		e.Seq = i + 1
		if e.Type == journal.Ended {
			e.Summary = history.Summarize(state, e)
		}
		if err := log.Append(e); err != nil {
			b.Fatal(err)
		}
		state.Add(e)
	}
	info, err := os.Stat(journal.Path(dir))
	if err != nil {
		b.Fatal(err)
	}
	return info.Size()
}
