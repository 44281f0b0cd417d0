package conformance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"agent-team/internal/testkit"
)

// eachFake runs the benchmark for every wrapper that has a fake agent.
func eachFake(b *testing.B, benchmark func(b *testing.B, u *user, agent string)) {
	for _, w := range wrappers {
		if w.fake.script != "" {
			b.Run(w.name, func(b *testing.B) {
				agent := testkit.Script(b, w.fake.script)
				benchmark(b, w.user(b, agent), agent)
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// timed runs a command that must succeed, and returns the milliseconds that it took.
func (u *user) timed(cmd *exec.Cmd) float64 {
	start := time.Now()
	if got := u.finish(cmd); got.code != 0 {
		u.t.Fatalf("%+v", got)
	}
	return time.Since(start).Seconds() * 1000
}

// BenchmarkOverhead takes turns between an instant agent alone and the wrapper around it, and reports the medians.
// Processor time is there too, because a busy machine disturbs it far less.
func BenchmarkOverhead(b *testing.B) {
	eachFake(b, func(b *testing.B, u *user, agent string) {
		var bare, wrapped, cpu []float64
		for b.Loop() {
			alone, around := exec.Command(agent), u.command("hi")
			alone.Dir, alone.Env = u.dir, u.env
			bare, wrapped = append(bare, u.timed(alone)), append(wrapped, u.timed(around))
			cpu = append(cpu, processorTime(around)-processorTime(alone))
		}
		b.ReportMetric(testkit.Median(bare), "agent-ms")
		b.ReportMetric(testkit.Median(wrapped)-testkit.Median(bare), "added-ms")
		b.ReportMetric(testkit.Median(cpu), "added-cpu-ms")
	})
}

func processorTime(cmd *exec.Cmd) float64 {
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds() * 1000
}

// BenchmarkFlood reports the peak memory of the largest process while the agent streams 200 MB of events of 10 KB.
func BenchmarkFlood(b *testing.B) {
	eachFake(b, func(b *testing.B, u *user, _ string) {
		u.write("events", strings.Repeat(fmt.Sprintf(u.wrapper.fake.event, strings.Repeat("x", 10_000))+"\n", 20))
		u.setenv("FLOOD=" + testkit.Script(b, "yes "+u.path("events")+" | head -n 1000 | xargs cat"))
		var peak, took float64
		for b.Loop() {
			cmd := u.command("hi")
			took = u.timed(cmd)
			peak = max(peak, testkit.PeakMB(cmd))
		}
		b.ReportMetric(peak, "peak-MB")
		b.ReportMetric(took, "ms")
	})
}
