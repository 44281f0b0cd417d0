package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/view/report"
)

// Enough is the number of cases from which a planner is told of an executor's record.
const Enough = 5

// Stats is the JSON that team stats prints. Programs rely on it: add keys, and never change one.
type Stats struct {
	Runs      int        `json:"runs"`
	Executors []Executor `json:"executors"`
	Verifiers []Verifier `json:"verifiers"`
}

// Executor is how one member has done in one tier.
type Executor struct {
	Member    string      `json:"member"`
	Tier      roster.Tier `json:"tier"`  // "" for work that it was given by name
	Cases     int         `json:"cases"` // subtasks on which its work was judged
	Done      int         `json:"done"`  // verified or accepted
	FirstTime int         `json:"passed_first_time"`
	Reworks   int         `json:"rework_cycles"`

	Verified      int      `json:"verified"`       // the cases behind MedianSeconds
	MedianSeconds *float64 `json:"median_seconds"` // of its own calls on one subtask
	Priced        int      `json:"cost_cases"`     // those of them whose whole cost is known
	MedianUSD     *float64 `json:"median_cost_usd"`
}

// Verifier is what became of one member's findings.
type Verifier struct {
	Member     string `json:"member"`
	Cases      int    `json:"cases"` // verdicts
	Raised     int    `json:"findings_raised"`
	Fixed      int    `json:"findings_fixed"`
	Overridden int    `json:"findings_overridden"`
}

// Of adds up runs.
func Of(runs []Cases) Stats {
	type seat struct {
		member string
		tier   roster.Tier
	}
	seats, judges := map[seat][]Effort{}, map[string]Verifier{}
	for _, run := range runs {
		for _, t := range run.Efforts {
			key := seat{t.Member, t.Tier}
			seats[key] = append(seats[key], t)
		}
		for _, v := range run.Verifiers {
			sum := judges[v.Member]
			v.Cases += sum.Cases
			v.Raised += sum.Raised
			v.Fixed += sum.Fixed
			v.Overridden += sum.Overridden
			judges[v.Member] = v
		}
	}
	s := Stats{Runs: len(runs), Executors: []Executor{}, Verifiers: slices.AppendSeq([]Verifier{}, maps.Values(judges))}
	for _, efforts := range seats {
		s.Executors = append(s.Executors, executor(efforts))
	}
	slices.SortFunc(s.Executors, func(a, b Executor) int {
		return cmp.Or(cmp.Compare(a.Member, b.Member), cmp.Compare(a.Tier, b.Tier))
	})
	slices.SortFunc(s.Verifiers, func(a, b Verifier) int { return cmp.Compare(a.Member, b.Member) })
	return s
}

func executor(efforts []Effort) Executor {
	e := Executor{Member: efforts[0].Member, Tier: efforts[0].Tier, Cases: len(efforts)}
	var seconds, costs []float64
	for _, t := range efforts {
		e.Reworks += t.Attempts - 1
		if t.Ending.Passed() {
			e.Done++
		}
		if t.Ending != journal.Verified {
			continue
		}
		seconds = append(seconds, t.Seconds)
		if t.Attempts == 1 {
			e.FirstTime++
		}
		if t.Priced == t.Calls {
			costs = append(costs, t.USD)
		}
	}
	e.Verified, e.MedianSeconds, e.Priced, e.MedianUSD = len(seconds), median(seconds), len(costs), median(costs)
	return e
}

func median(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return new((values[(len(values)-1)/2] + values[len(values)/2]) / 2)
}

// Record returns how the member has done in the tier, or nil while there are too few cases to go by.
func (s Stats) Record(member string, tier roster.Tier) *Executor {
	for _, e := range s.Executors {
		if e.Member == member && e.Tier == tier && e.Cases >= Enough {
			return &e
		}
	}
	return nil
}

// Share says how many cases passed first time.
func (e Executor) Share() string {
	return fmt.Sprintf("%d (%.0f%%)", e.FirstTime, 100*float64(e.FirstTime)/float64(e.Cases))
}

// Time is the median time for a verified subtask, with its number of cases.
func (e Executor) Time() string {
	if e.MedianSeconds == nil {
		return "unknown"
	}
	return fmt.Sprintf("%s (of %d)", render.Seconds(*e.MedianSeconds), e.Verified)
}

// Cost is the median cost of a verified subtask, with its number of cases.
func (e Executor) Cost() string {
	if e.MedianUSD == nil {
		return "unknown"
	}
	return fmt.Sprintf("%s (of %d)", report.Status{CostUSD: e.MedianUSD, CostComplete: true}.Cost(), e.Priced)
}
