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
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/store"
)

// BenchmarkHistory times whole commands over 1,000 past runs. The targets are 20 ms for status, and 300 ms for runs and stats.
func BenchmarkHistory(b *testing.B) {
	w := newWorkshop(b)
	_, said, _ := strings.Cut(w.run("sh", "-c", `"$0" demo 2>&1`, w.team), "to look around: cd ")
	project := strings.Fields(said)[0]
	runs := filepath.Join(filepath.Dir(project), "home", "runs")
	demo, _ := filepath.Glob(filepath.Join(runs, "2*"))
	text := lifelike(b, demo[0])
	for i := range 1000 {
		id := fmt.Sprintf("30000101-000000-%03d", i)
		err := store.MakeDir(filepath.Join(runs, id))
		if err == nil {
			err = os.WriteFile(journal.Path(filepath.Join(runs, id)), []byte(strings.ReplaceAll(text, filepath.Base(demo[0]), id)), 0o600)
		}
		if err != nil {
			b.Fatal(err)
		}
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
			b.ReportMetric(float64(len(text))/1000, "kB/journal")
		})
	}
}

// lifelike returns the run's journal as real members would have made it: with tools, long replies and costs.
func lifelike(b *testing.B, dir string) string {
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
	path := filepath.Join(b.TempDir(), "journal")
	log, err := store.OpenLog(path)
	for i := 0; err == nil && i < len(events); i++ {
		events[i].Seq = i + 1
		err = log.Append(events[i])
	}
	data, _ := os.ReadFile(path)
	if err != nil || log.Close() != nil {
		b.Fatal(err)
	}
	return string(data)
}
