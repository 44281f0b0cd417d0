package report

import (
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// cautions say first which proved defects, intended changes and overruled work the result has, then what the owner
// must still do about it, and last, how far no test vouches for it.
func cautions(s *runstate.State) []string {
	lines := orEmpty(slices.Concat(deliveredDefects(s), intendedChanges(s)))
	if deliveredTree(s) != "" {
		lines = append(lines, inheritedOverrules(s, func(journal.Carried) bool { return true })...)
	}
	if rewritten := s.Held.Rewritten(); len(rewritten) > 0 {
		const unclear = "its change was written to %s, but those lines have changed since: it does not count as applied"
		lines = append(lines, fmt.Sprintf(unclear, render.Few(rewritten)))
	}
	lines = append(lines, cautionsOfPart(s)...)
	if s.Result == nil {
		return lines
	}
	if s.IsBranched() {
		lines = append(lines, s.Branching.Doubts...)
	}
	if update := s.Result.Update; update != nil {
		lines = append(lines, fmt.Sprintf("the result changes %s; to install what it needs, run: %s",
			render.Few(update.Manifests), strings.Join(update.Commands, "; ")))
	}
	const enoughToActOn = 20
	if old := s.Result.OldFailures; len(old) > 0 {
		lines = append(lines, "failing before the run, and still: "+sanitize.Flat(render.First(enoughToActOn, old)))
	}
	if old := onlyOnBranch(s); len(old) > 0 {
		const failing = "failing on branch %s, though not in the result: %s"
		lines = append(lines, fmt.Sprintf(failing, s.Branching.Name, sanitize.Flat(render.First(enoughToActOn, old))))
	}
	lines = append(lines, checksLeftOut(s.Result.LeftOut)...)
	if len(s.Result.Gates) == 0 {
		return append(lines, "not tested: no command ran on this result; name one with --test CMD, or in project.gates")
	}
	jobs := []journal.JobID{journal.Integration}
	if s.Plan != nil {
		for _, subtask := range s.Plan.Subtasks {
			jobs = append(jobs, journal.JobID(subtask.ID))
		}
	}
	for _, id := range jobs {
		for _, f := range s.Job(id).Flags {
			if f.Kind == journal.NotExercised {
				lines = append(lines, fmt.Sprintf("%s (%s): %s", f.Kind, id, f.Detail))
			}
		}
	}
	return lines
}

// inheritedOverrules has a line for each subtask of these earlier runs that was accepted, and not verified.
func inheritedOverrules(s *runstate.State, isWanted func(journal.Carried) bool) (lines []string) {
	for _, earlier := range s.Last("", journal.Inherited).Carried {
		for _, overrule := range earlier.Overruled {
			if isWanted(earlier) {
				lines = append(lines, "the result builds on run "+earlier.Run+", in which "+overrule)
			}
		}
	}
	return lines
}

func checksLeftOut(reasons []string) (lines []string) {
	for _, why := range reasons {
		lines = append(lines, "a check of the project's was left out: "+why)
	}
	return lines
}

// cautionsOfPart say how far no check vouches for the part of the work that the user's files hold.
func cautionsOfPart(s *runstate.State) (lines []string) {
	if s.AppliedPart() == "" || len(s.Applied) == 0 {
		return nil
	}
	part := s.Applied[len(s.Applied)-1]
	if part.Doubt != "" {
		lines = append(lines, "what was applied is unverified: "+part.Doubt)
	}
	if s.Start.Doubt != "" {
		lines = append(lines, "what was applied holds the unverified result of an earlier run: "+s.Start.Doubt)
	}
	return append(lines, checksLeftOut(part.LeftOut)...)
}

// onlyOnBranch lists the old failures that the result's branch has, and the result itself has not.
func onlyOnBranch(s *runstate.State) []string {
	if !s.IsBranched() {
		return nil
	}
	isNamed := func(test string) bool { return slices.Contains(s.Result.OldFailures, test) }
	return slices.DeleteFunc(slices.Clone(s.Branching.OldFailures), isNamed)
}
