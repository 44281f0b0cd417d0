package report

import (
	"cmp"
	"fmt"
	"slices"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// provedFinding is a finding whose script has shown it.
type provedFinding struct {
	journal.Finding
	job journal.JobID
}

func (f provedFinding) name() string { return f.job.String() + " " + f.ID }

// provedFindings lists each once. A finding passes from a subtask to the merge with the same script,
// and the later job's word on it is the one that counts.
func provedFindings(s *runstate.State) (all []provedFinding) {
	lateness := map[journal.JobID]int{journal.Integration: 1, journal.Applying: 2}
	jobs := s.JobIDs()
	slices.SortStableFunc(jobs, func(a, b journal.JobID) int { return cmp.Compare(lateness[a], lateness[b]) })
	for _, job := range jobs {
		for _, f := range s.Job(job).Findings {
			if !f.Repro.IsProved() {
				continue
			}
			all = slices.DeleteFunc(all, func(earlier provedFinding) bool {
				return lateness[earlier.job] < lateness[job] && earlier.Repro.Script == f.Repro.Script
			})
			all = append(all, provedFinding{f, job})
		}
	}
	return all
}

// deliveredDefects has a line for each defect that a script has shown, and that the delivered work still has.
func deliveredDefects(s *runstate.State) (lines []string) {
	const longestText = 300
	for _, f := range provedFindings(s) {
		job := s.Job(f.job)
		isDelivered := s.Result != nil || s.AppliedPart() != "" && job.Status.Passed()
		wasSetAside := f.State == journal.Late && f.Repro.Tree != job.Head.Tree
		if !isDelivered || wasSetAside || !f.Repro.Is(journal.Reproduced) {
			continue
		}
		what := "a proved defect"
		if f.Repro.IsRegression() {
			what = "a proved regression"
		}
		line := fmt.Sprintf("the result has %s (%s, %s): %s", what, f.name(), whyDelivered(f.Finding), sanitize.Line(f.Text, longestText))
		lines = append(lines, line)
	}
	return lines
}

func whyDelivered(f journal.Finding) string {
	const longestReason = 200
	switch f.State {
	case journal.Open:
		return f.Weight()
	case journal.Late:
		return "minor, and found after a rework"
	case journal.Intended:
		return f.By + " says that the task asks for it"
	}
	return fmt.Sprintf("%s: %s", f.State, sanitize.Line(cmp.Or(f.Why, "no reason was given"), longestReason))
}

// openMinors counts the minor findings on the work that nobody has mended or closed.
func openMinors(s *runstate.State) (count int) {
	for _, job := range s.JobIDs() {
		if job == journal.Planning || s.Start.Review != nil { // a plan is not the work, and a review lists its own
			continue
		}
		for _, f := range s.Job(job).Findings {
			if !f.Blocking && (f.State == journal.Open || f.State == journal.Late) && !f.Repro.Is(journal.Mended) {
				count++
			}
		}
	}
	return count
}
