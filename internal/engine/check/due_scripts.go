package check

import (
	"slices"

	"agent-team/internal/journal"
)

// Script is a finding whose script has shown its defect. Later work must not make the script show it again.
type Script struct {
	journal.Finding
	// Job is the job that the finding belongs to. It is "" for a finding inherited from an earlier run.
	Job journal.JobID
	// Run is the id of the earlier run that the finding was inherited from, or "".
	Run string
}

// Name is the name of the script's finding.
func (s Script) Name() string { return s.Finding.Name(s.Job, s.Run) }

// dueScripts lists the scripts that have shown a defect in any of the work that the tree contains. The tree must pass
// those in due. Those in tolerated may fail, because their findings are minor or overruled. A subtask's finding may
// have been copied to the merge with the same script. The merge's copy is newer, so its state counts.
func dueScripts(f Facts, work Extent) (due, tolerated []Script) {
	jobs := []journal.JobID{f.Asker}
	if work.reconciled {
		jobs = append(jobs, journal.Applying)
	}
	if work.delivers() {
		jobs = append(jobs, journal.Integration)
	}
	if f.Plan != nil {
		for _, s := range f.Plan.Ordered() {
			if work.holds(s.ID) {
				jobs = append(jobs, journal.JobID(s.ID), journal.MergeJob(s.ID))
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
		findings := earlier.Findings
		if !work.onBranch {
			findings = slices.Concat(earlier.OfMerge, findings)
		}
		for _, finding := range findings {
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
		// The script of a minor finding that was never fixed is expected to fail. It is due only in the finding's
		// own job, which must see whether it has been fixed.
		matters := script.Job == f.Asker || script.Blocking || script.Repro.Is(journal.Passes)
		if matters && !isOverruled(script.Finding) {
			due = append(due, script)
		} else {
			tolerated = append(tolerated, script)
		}
	}
	return due, tolerated
}

// repeats reports whether s duplicates other: it is the same finding, or another job's finding with the same
// script.
func (s Script) repeats(other Script) bool {
	sameJob := s.Job == other.Job && s.Run == other.Run
	return s.Repro.Script == other.Repro.Script && (!sameJob || s.ID == other.ID)
}

func isOverruled(f journal.Finding) bool {
	return slices.Contains([]journal.FindingState{journal.Overridden, journal.Withdrawn, journal.Disputed, journal.Intended}, f.State)
}
