package review

import (
	"bytes"
	"encoding/json"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/history"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// TakePaidVerdicts gives a review with --fix the verdicts of the latest one that asked the same reviewers about the
// same change, if that left something to fix. They are copied, because the earlier run may be forgotten.
func TakePaidVerdicts(h home.Dir, order *engine.Order) {
	earlier := latestLike(h, *order)
	if earlier == nil {
		return
	}
	found := report.ReviewOf(earlier)
	if found.Blocking == 0 && (!order.Options.Strict || len(found.Findings) == 0) {
		return
	}
	order.Options.FromOutsider = order.Options.FromOutsider || earlier.Start.Options.FromOutsider
	text := "taking the verdicts of review " + earlier.Start.Run + ", since the change is the same"
	order.Inputs = append(order.Inputs, journal.Event{Type: journal.Noted, Text: text})
	for _, job := range earlier.Reviewers() {
		last := earlier.Last(job, journal.Judged).Verdict
		if last == nil {
			continue // nobody could give this one, so it is asked for now
		}
		v := &journal.Verdict{
			Step: last.Step, Member: last.Member, Word: last.Word, On: order.Review.To,
			Findings: earlier.Job(job).Findings,
		}
		event := judgedEvent(v, nil)
		event.Job, event.Key = job, takenKey(job)
		order.Inputs = append(order.Inputs, event)
	}
}

// takenKey is the key of the job's verdict, if that was taken from an earlier review.
func takenKey(job journal.JobID) string { return string(job) + "/taken" }

// latestLike returns the project's newest review that asked what the order asks and came to a conclusion, or nil.
// A run that cannot be read is passed over, which costs only a new review.
func latestLike(h home.Dir, order engine.Order) *runstate.State {
	for dir, err := range history.All(h, order.Repo.Root) {
		if err != nil {
			continue
		}
		start, err := journal.ReadStart(dir)
		if err != nil || start.Review == nil || !isSameRequest(*start.Review, *order.Review) {
			continue
		}
		earlier, err := runstate.Read(dir)
		if err != nil || earlier.Roster == nil {
			continue
		}
		hasConcluded := slices.Contains([]journal.Status{journal.Done, journal.Failed}, earlier.Status)
		if hasConcluded && hasSameReviewers(earlier.Roster, order.Roster) {
			return earlier.State
		}
	}
	return nil
}

// isSameRequest compares trees, since uncommitted files get a new commit each time that they are looked at.
func isSameRequest(a, b journal.Review) bool {
	return a.From.Tree == b.From.Tree && a.To.Tree == b.To.Tree && a.Reviewers == b.Reviewers && a.Gates == b.Gates
}

// hasSameReviewers reports whether both rosters ask the same members to review, and tell them the same.
// It compares them as a journal stores them, where an empty list equals a missing one.
func hasSameReviewers(a, b *roster.Roster) bool {
	terms := func(r *roster.Roster) ([]byte, error) {
		return json.Marshal(struct {
			Members                           []roster.Member
			Verifiers, Policies, Instructions []string `json:",omitempty"`
		}{r.Members, r.Assignment[roster.VerifierSeat], r.Policies, r.Instructions.For(roster.VerifierSeat)})
	}
	x, errA := terms(a)
	y, errB := terms(b)
	return errA == nil && errB == nil && bytes.Equal(x, y)
}
