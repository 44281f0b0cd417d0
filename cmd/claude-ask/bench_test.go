package main

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"agent-team/internal/testkit"
)

// BenchmarkOverhead takes turns between an instant agent alone and the wrapper around it, and reports the medians.
func BenchmarkOverhead(b *testing.B) {
	// Each start has an id of its own, as a new conversation does.
	agent := testkit.Script(b, `echo '{"type":"system","subtype":"init","session_id":"'$$'"}'; echo '{"type":"result","result":"hi"}'`)
	resuming := testkit.Script(b, `echo '{"type":"system","subtype":"init","session_id":"1"}'; echo '{"type":"result","result":"hi"}'`)
	for _, bb := range []struct{ name, agent, flag string }{{"new", agent, "--new"}, {"resumed", resuming, "--"}} {
		b.Run(bb.name, func(b *testing.B) {
			u := newUser(b, bb.agent)
			alone := user{b, bb.agent, u.dir, u.env}
			timed := func(cmd *exec.Cmd) time.Duration {
				start := time.Now()
				if got := u.finish(cmd); got.code != 0 {
					b.Fatalf("%+v", got)
				}
				return time.Since(start)
			}
			var bare, wrapped []time.Duration
			for b.Loop() {
				bare, wrapped = append(bare, timed(alone.command())), append(wrapped, timed(u.command(bb.flag, "hi")))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(bare), "agent-ms")
			b.ReportMetric(median(wrapped), "wrapped-ms")
			b.ReportMetric(median(wrapped)-median(bare), "added-ms")
		})
	}
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
