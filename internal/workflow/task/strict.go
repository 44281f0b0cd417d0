package task

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
)

// fixMinors reworks a job once more after it has passed, to fix its minor findings, if the run has --strict. If the
// new work does not pass, it is discarded and the earlier work stays. further, if not nil, is an extra test for the
// new work.
func (rw *reworker) fixMinors(ctx context.Context, j *job, further func(engine.Scope) (bool, error)) error {
	if !rw.start.Options.Strict || !j.workKind().inFiles || j.hadStrictRound {
		return nil
	}
	scope := j.In("strict", 1)
	minors, err := engine.Step[[]journal.Finding]{
		Name: "minors", Inputs: []string{j.head.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			minors := slices.DeleteFunc(slices.Clone(rw.log.Job(j.Job).Findings), func(f journal.Finding) bool {
				return f.Blocking || f.State != journal.Open && f.State != journal.Late
			})
			for i := range minors {
				minors[i].State = journal.Open
			}
			return journal.Event{Type: journal.Noted, Findings: minors}, nil
		},
		Result: func(event journal.Event) []journal.Finding { return event.Findings },
	}.Take(scope)
	if err != nil || len(minors) == 0 {
		return err
	}
	head, gate := j.head, j.gate
	j.hadStrictRound, j.setback = true, setback{}
	passed, err := rw.attempts(ctx, j, journal.Turn{Kind: journal.Strict}, 1)
	if passed && further != nil {
		passed, err = further(scope)
	}
	if err != nil || passed {
		return err
	}
	tried := j.head
	j.head, j.gate, j.setback = head, gate, setback{}
	_, err = engine.Effect{
		Name: "set-aside",
		Do: func(engine.Scope) (journal.Event, error) {
			event := journal.Event{Type: journal.SetAside}
			if tried.Tree != head.Tree {
				event.Text = "the strict round did not pass, so the work before it stands; the round's is in " +
					rw.start.Ref(earlierName(tried))
			}
			if err := rw.opener.keepWork(ctx, j.Job, head); err != nil {
				return event, err
			}
			return event, j.space.Enter(ctx, j.place())
		},
	}.Take(scope)
	return err
}
