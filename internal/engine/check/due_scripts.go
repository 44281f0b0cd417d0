package check

import (
	"slices"

	"agent-team/internal/journal"
)

// Script is a finding whose script was proved, and must not show the defect again.
type Script struct {
	journal.Finding
	Job journal.JobID // whose finding it is; "" for an earlier run's
	Run string        // that earlier run
}

// Name says whose finding it is, for a reader who is not in that job.
func (s Script) Name() string {
	if s.Run != "" {
		return s.ID + " of run " + s.Run
	}
	return s.Job.String() + " " + s.ID
}

// dueScripts lists the proved scripts of the work that the tree holds. A finding passes from a subtask to the merge
// with the same script, so the later job's word on a script is the one that counts. tolerated are those that may fail, because
// their findings are minor or overruled.
func dueScripts(f Facts, work Extent) (due, tolerated []Script) {
	jobs := []journal.JobID{f.Asker}
	if work.delivers() {
		jobs = append(jobs, journal.Applying, journal.Integration)
	}
	if f.Plan != nil {
		for _, s := range f.Plan.Ordered() {
			if work.holds(s.ID) {
				jobs = append(jobs, journal.JobID(s.ID))
			}
		}
	}
	var all []Script
	for _, job := range jobs {
		for _, finding := range f.Findings[job] {
			all = append(all, Script{Finding: finding, Job: job})
		}
	}
	for _, earlier := range slices.Backward(f.Carried) {
		for _, finding := range earlier.Findings {
			if work.delivers() && !slices.Contains(work.without, earlier.Run) {
				all = append(all, Script{Finding: finding, Run: earlier.Run})
			}
		}
	}
	var met []Script
	for _, script := range all {
		if !script.Repro.IsProved() || slices.ContainsFunc(met, script.repeats) {
			continue
		}
		met = append(met, script)
		// A minor defect that was never fixed is known to reproduce. Only its own job looks whether it still does.
		matters := script.Job == f.Asker || script.Blocking || script.Repro.Is(journal.Mended)
		if matters && !isOverruled(script.Finding) {
			due = append(due, script)
		} else {
			tolerated = append(tolerated, script)
		}
	}
	return due, tolerated
}

// repeats reports whether s is the other again, or another job's finding with its script.
func (s Script) repeats(other Script) bool {
	sameJob := s.Job == other.Job && s.Run == other.Run
	return s.Repro.Script == other.Repro.Script && (!sameJob || s.ID == other.ID)
}

func isOverruled(f journal.Finding) bool {
	return slices.Contains([]journal.FindingState{journal.Overridden, journal.Withdrawn, journal.Disputed, journal.Intended}, f.State)
}
