package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
)

// BenchmarkStage reports the time from the end of one stage to the end of the next, less the call itself. The target is under 50 ms.
func BenchmarkStage(b *testing.B) {
	for _, role := range []string{"researcher", "writer"} {
		b.Run(role, func(b *testing.B) {
			var seconds, stages float64
			for b.Loop() {
				w := newWorkshop(b)
				w.run(w.team, "pipeline", "new", "long", strings.Repeat(role+",", 11))
				id := gjson.Get(w.run(w.team, "run", "--pipeline", "long", "--json", "task"), "run").Str
				reader, err := engine.Read(filepath.Join(w.work, "home", "runs", id))
				if err != nil {
					b.Fatal(err)
				}
				chain := reader.Pipeline()
				for i := 1; i < len(chain.Links); i++ {
					whole := reader.Last(chain.Job(i), journal.Settled).Time.Sub(reader.Last(chain.Job(i-1), journal.Settled).Time)
					seconds += whole.Seconds() - reader.Last(chain.Job(i), journal.CallFinished).Call.Seconds
					stages++
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*seconds/stages, "ms/stage")
		})
	}
}
