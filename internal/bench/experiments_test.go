package bench

import (
	"fmt"
	"testing"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/testkit"
)

// BenchmarkExperiments times each round from the judge's reply to its next call, less the script's own time.
// Setup takes a second, and the judge thinks for three before it first asks.
func BenchmarkExperiments(b *testing.B) {
	testkit.NeedConfinement(b)
	const script = 500 * time.Millisecond
	asks := fmt.Sprintf("printf '%%s\\n' '```try' 'sleep %g; ls' '```'", script.Seconds())
	j := job{
		task: "t", project: `{"setup": "sleep 1", "gates": {"subtask": ["true"]}}`, flags: []string{"--quick"},
		cases: `verify-*) case $TEAM_ATTEMPT in 1) sleep 3; ` + asks + ` ;; 2) ` + asks + ` ;; *) echo 'VERDICT: pass' ;; esac ;;`,
	}
	rounds := []*figure{
		{what: "the first round of experiments: added to its script", unit: "ms", target: atMost(200)},
		{what: "  a later round", unit: "ms", target: atMost(200)},
	}
	p := newProject(b, 1000)
	for b.Loop() {
		run, err := runstate.Read(p.team(j).Dir)
		if err != nil {
			b.Fatal(err)
		}
		for i, took := range betweenVerifications(run.Events) {
			rounds[i].add(1000*(took-script).Seconds(), 0)
		}
	}
	show(b, rounds...)
}

// betweenVerifications lists the time from the end of each verifier's call to the start of the next.
func betweenVerifications(events []journal.Event) (gaps []time.Duration) {
	var ended time.Time
	for _, e := range events {
		switch {
		case e.Call == nil || e.Call.Step != journal.StepVerify:
		case e.Type == journal.CallFinished:
			ended = e.Time
		case e.Type == journal.CallStarted && !ended.IsZero():
			gaps = append(gaps, e.Time.Sub(ended))
		}
	}
	return gaps
}
