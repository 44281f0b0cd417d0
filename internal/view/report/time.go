package report

import (
	"strings"
	"time"

	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// Time splits a run's seconds by what it was waiting for.
type Time struct {
	Models float64 `json:"models"`
	Setup  float64 `json:"setup"`
	Gates  float64 `json:"gates"`
	Person float64 `json:"person"`
	Engine float64 `json:"engine"`
}

func timeOf(spent runstate.TimeSpent) Time {
	seconds := func(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }
	return Time{seconds(spent.Models), seconds(spent.Setup), seconds(spent.Gates), seconds(spent.Person), seconds(spent.Engine)}
}

// String names each part that took any time.
func (t Time) String() string {
	var parts []string
	for _, part := range []struct {
		name    string
		seconds float64
	}{{"models", t.Models}, {"setup", t.Setup}, {"gates", t.Gates}, {"waiting for you", t.Person}, {"the engine", t.Engine}} {
		if part.seconds > 0 {
			parts = append(parts, part.name+" "+render.Seconds(part.seconds))
		}
	}
	return strings.Join(parts, ", ")
}
