package report

import (
	"cmp"
	"fmt"
	"slices"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// longestFinding is how many characters of a finding a caution shows.
const longestFinding = 300

// provedFinding is a finding whose script has shown it.
type provedFinding struct {
	journal.Finding
	job journal.JobID
	run string // set in place of job for a finding of a run that this one follows
}

func (f provedFinding) name() string { return f.Name(f.job, f.run) }

// jobsOfWork lists the jobs whose findings are about the run's work as it is now.
func jobsOfWork(s *runstate.State) []journal.JobID {
	return slices.DeleteFunc(s.JobIDs(), func(job journal.JobID) bool {
		return job == journal.Planning || s.IsDropped(job) || job == journal.Applying && !s.IsReconciled()
	})
}

// provedFindings lists each once. A finding passes from a subtask to the merge with the same script,
// and the later job's word on it is the one that counts.
func provedFindings(s *runstate.State) (all []provedFinding) {
	jobs := jobsOfWork(s)
	slices.SortStableFunc(jobs, func(a, b journal.JobID) int { return cmp.Compare(lateness(a), lateness(b)) })
	for _, job := range jobs {
		for _, f := range s.Job(job).Findings {
			if !f.Repro.IsProved() {
				continue
			}
			all = slices.DeleteFunc(all, func(earlier provedFinding) bool {
				return lateness(earlier.job) < lateness(job) && earlier.Repro.Script == f.Repro.Script
			})
			all = append(all, provedFinding{Finding: f, job: job})
		}
	}
	return all
}

// lateness orders the jobs through which the work passes.
func lateness(job journal.JobID) int {
	switch job {
	case journal.MergeJob(job.Subtask()):
		return -1
	case journal.Integration:
		return 1
	case journal.Applying:
		return 2
	}
	return 0
}

// carriedFindings are the proved findings of the runs that this one follows, but for those that it has taken over.
func carriedFindings(s *runstate.State, own []provedFinding) (all []provedFinding) {
	for _, e := range s.Events {
		for _, earlier := range e.Carried {
			for _, f := range slices.Concat(earlier.OfMerge, earlier.Findings) {
				if !slices.ContainsFunc(own, func(o provedFinding) bool { return o.Repro.Script == f.Repro.Script }) {
					all = append(all, provedFinding{Finding: f, run: earlier.Run})
				}
			}
		}
	}
	return all
}

// deliveredTree is the run's result or, without one, the user's files as a part of the work was applied to them.
// It is "" if there is neither.
func deliveredTree(s *runstate.State) string {
	switch {
	case s.Result != nil:
		return s.Result.Tree
	case s.AppliedPart() != "" && len(s.Applied) > 0:
		return s.Applied[len(s.Applied)-1].After.Tree
	}
	return ""
}

// onDelivered is how the finding's script came out on the delivered work, or nil if it was not run there.
func (f provedFinding) onDelivered(s *runstate.State) *journal.Repro {
	if tried, _ := s.ScriptOn(deliveredTree(s), f.Repro.Script); tried.Status != "" && f.job != journal.Applying {
		return &tried
	}
	return nil
}

// latest is how the finding's script comes out on the delivered work.
// Where the script was not run on that, its last outcome on the finding's own work stands.
func (f provedFinding) latest(s *runstate.State) *journal.Repro {
	return cmp.Or(f.onDelivered(s), f.Repro)
}

// isDelivered reports whether the run's result, or the part of it that was applied, has the defect.
func (f provedFinding) isDelivered(s *runstate.State) bool {
	return (f.onDelivered(s) != nil || isIncluded(s, f.job)) && f.latest(s).Is(journal.Reproduced)
}

// isIncluded reports whether the job's work is in the run's result, or in the part of it that was applied.
func isIncluded(s *runstate.State, job journal.JobID) bool {
	subtask := journal.JobID(job.Subtask())
	brought, isBrought := s.Brought[subtask]
	return s.Result != nil || s.AppliedPart() != "" && isBrought && brought.Tree == s.Job(subtask).Head.Tree
}

// defectsOf lists the defects that a script has shown, and that the delivered work still has.
func defectsOf(s *runstate.State) []provedFinding {
	own := provedFindings(s)
	all := slices.Concat(own, carriedFindings(s, own))
	return slices.DeleteFunc(all, func(f provedFinding) bool { return !f.isDelivered(s) })
}

func (f provedFinding) caution() string {
	what := "a proved defect"
	if f.Repro.IsRegression() {
		what = "a proved regression"
	}
	text := sanitize.Line(f.Text, longestFinding)
	return fmt.Sprintf("the result has %s (%s, %s): %s", what, f.name(), whyDelivered(f.Finding), text)
}

// deliveredDefects has a line for each of the run's defects.
func deliveredDefects(s *runstate.State) (lines []string) {
	for _, f := range defectsOf(s) {
		lines = append(lines, f.caution())
	}
	return lines
}

// mendedDefects returns those of the run's deliveredDefects whose script passes on the result of a later run.
func mendedDefects(s, later *runstate.State) (lines []string) {
	for _, f := range defectsOf(s) {
		if f.onDelivered(later).Is(journal.Passes) {
			lines = append(lines, f.caution())
		}
	}
	return lines
}

// intendedChanges has a line for each change in behaviour that a judge let pass as asked for, with no script to show
// it. Only the user knows whether they meant it.
func intendedChanges(s *runstate.State) (lines []string) {
	const changes = "the result behaves differently (%s, %s): %s"
	for _, job := range jobsOfWork(s) {
		if !isIncluded(s, job) {
			continue
		}
		for _, f := range s.Job(job).Findings {
			if f.State == journal.Intended && !f.Repro.IsProved() {
				text := sanitize.Line(f.Text, longestFinding)
				lines = append(lines, fmt.Sprintf(changes, f.Name(job, ""), whyDelivered(f), text))
			}
		}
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
	if s.Start.Review != nil { // a review lists its own
		return 0
	}
	for _, job := range jobsOfWork(s) {
		for _, f := range s.Job(job).Findings {
			isMinor := !f.Blocking && (f.State == journal.Open || f.State == journal.Late)
			if isMinor && mayRemain(s, job, f) {
				count++
			}
		}
	}
	return count
}

// mayRemain reports whether the work may have the finding's defect: its script does not pass there or, with no proof,
// it was raised on work that stands.
func mayRemain(s *runstate.State, job journal.JobID, f journal.Finding) bool {
	if !f.Repro.IsProved() {
		return f.Why != runstate.RaisedOnSetAside
	}
	latest := provedFinding{Finding: f, job: job}.latest(s)
	return !latest.Is(journal.Passes) && !latest.Is(journal.NotReproduced)
}
