package report

import (
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// Tried is what judges ran on the old code and the new, and the regressions that their scripts proved.
type Tried struct {
	Experiments int
	Regressions []Regression
}

// Regression is something that worked before the change and that the change broke, with its script's output.
type Regression struct {
	Name    string // its job and its id
	Text    string
	State   journal.FindingState
	Before  string // the output that proved it
	After   string // the output once it was fixed
	IsFixed bool
}

// triedOf returns nil when nothing was tried.
func triedOf(s *runstate.State) *Tried {
	var t Tried
	for _, e := range s.Events {
		if e.Type == journal.Experimented && e.Round.Member != "" {
			t.Experiments += len(e.Round.Experiments)
		}
	}
	for _, f := range provedFindings(s) {
		if f.Repro.IsRegression() {
			t.Regressions = append(t.Regressions, regressionOf(f, f.latest(s)))
		}
	}
	if t.Experiments+len(t.Regressions) == 0 {
		return nil
	}
	return &t
}

func regressionOf(f provedFinding, latest *journal.Repro) Regression {
	r := Regression{Name: f.name(), Text: f.Text, State: f.State, Before: lastLines(f.Repro.Evidence())}
	if latest.Is(journal.Passes) || latest.Is(journal.NotReproduced) {
		r.After, r.IsFixed = lastLines(latest.Output), true
	}
	return r
}

// lastLines keeps the section short. The end of a repro's output is where it names the defect.
func lastLines(output string) string {
	const most = 10
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if len(lines) > most {
		lines = append([]string{"[…]"}, lines[len(lines)-most:]...)
	}
	return strings.Join(lines, "\n")
}

// Summary is the section's first line.
func (t Tried) Summary() string {
	caught := "proved no regression"
	if len(t.Regressions) > 0 {
		caught = "proved " + render.Count(len(t.Regressions), "regression")
	}
	if t.Experiments == 0 {
		return "The judges' scripts " + caught + "."
	}
	return "The judges ran " + render.Count(t.Experiments, "experiment") + " on the old code and the new, and " + caught + "."
}
