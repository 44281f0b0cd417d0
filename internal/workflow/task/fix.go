package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

const givenFindingsKey = "given-findings"

// Fix returns the request for a quick run that fixes what a review found, and reports whether there is anything to
// fix. The new run starts with the review's findings open, so its verifier must rule on each. If the review's gate
// was red, the run's gates judge the reviewed change together with the fix, as the review would.
func Fix(review *runstate.State) (order engine.Order, needed bool, err error) {
	options := journal.Options{Quick: true, Strict: review.Start.Options.Strict, Session: review.Start.Options.Session}
	var findings []journal.Finding
	for _, reviewer := range review.Reviewers() {
		for _, f := range review.Job(reviewer).OpenFindings() {
			if f.Blocking || options.Strict {
				findings = append(findings, f)
			}
		}
	}
	count, trouble := len(findings), ""
	if gate := review.Job(journal.ReviewGates).LastGate(); gate.Colour == journal.Red {
		count++
		trouble, order.Broken = gate.Trouble(), review.Start.Review
	}
	text, err := render.Text("fix-task", struct {
		Findings []journal.Finding
		Trouble  string
	}{findings, trouble})
	given := journal.Event{
		Type: journal.Noted, Key: givenFindingsKey, Job: quickSubtask, Findings: ledger.Add(nil, findings),
		Text: fmt.Sprintf("fixing %s of review %s", render.Count(count, "finding"), review.Start.Run),
	}
	order.Kind, order.Task, order.Options = kindName, strings.TrimSpace(text), options
	order.Inputs = []journal.Event{given}
	return order, count > 0, err
}

// givenFindings returns the findings that the job was started with, in a run that fixes a review's findings.
func givenFindings(log *engine.Journal, id journal.JobID) []journal.Finding {
	if event, _ := log.Finished(givenFindingsKey); event.Job == id {
		return event.Findings
	}
	return nil
}

// findingAuthors returns the reviewers who raised the findings that the job was started to fix.
func findingAuthors(log *engine.Journal, id journal.JobID) (names []string) {
	for _, f := range givenFindings(log, id) {
		names = engine.Distinct(names, []string{f.By})
	}
	return names
}

// askVerifiers reports whether the job's work passes its verifier. In a run that fixes a review's findings, each
// reviewer who raised one is asked instead, and all must pass it.
func (vf *verifier) askVerifiers(ctx context.Context, j *job, try engine.Scope, gate *journal.Gate) (bool, error) {
	names, err := vf.ableFindingAuthors(j, try)
	if err != nil {
		return false, err
	}
	if len(names) == 0 {
		return vf.askVerifier(ctx, j, try, j.verifier, gate)
	}
	for i, name := range names {
		if passed, err := vf.askVerifier(ctx, j, try.In("finder", i+1), name, gate); err != nil || !passed {
			return false, err
		}
	}
	return true, nil
}

// ableFindingAuthors is the step that lists which of the review's authors can verify the fix of their findings. It
// leaves out those who cannot be called, or are not independent of the members who wrote the fix.
func (vf *verifier) ableFindingAuthors(j *job, try engine.Scope) ([]string, error) {
	all := findingAuthors(vf.log, j.Job)
	if len(all) == 0 {
		return nil, nil
	}
	return engine.Step[[]string]{
		Name: "finders",
		Do: func(engine.Scope) (journal.Event, error) {
			event := journal.Event{Type: journal.FellBack}
			var unable []string
			for _, name := range all {
				pick, _ := prefer(name, func(staff roster.Staff) (roster.Pick, error) {
					return staff.Verifier(vf.log.Job(j.Job).Authors())
				})(vf.calls.Staff(nil))
				if pick.Member.Name != name {
					unable = append(unable, name)
				}
			}
			if len(unable) > 0 {
				event.Text = "another verifier confirms for " + render.Few(unable) + ", who is away or not independent of the fix"
			}
			event.Finders = slices.DeleteFunc(all, func(name string) bool { return slices.Contains(unable, name) })
			return event, nil
		},
		Result: func(event journal.Event) []string { return event.Finders },
	}.Take(try)
}
