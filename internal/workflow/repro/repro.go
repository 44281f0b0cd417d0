// Package repro runs the scripts with which judges show their findings.
//
// A script can prove a finding, and can hold work up. It never closes one: only a judge or a person does that.
package repro

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
)

// Prover runs the scripts of one run.
type Prover struct {
	Run   *engine.Run
	Calls *call.Caller
	Trees *workspace.Pool
}

// runNew is the step that runs the scripts which came with a verdict. It returns the findings that have one.
func (p Prover) runNew(
	ctx context.Context, s engine.Scope, place workspace.Place, v *journal.Verdict,
) ([]journal.Finding, error) {
	fresh := slices.DeleteFunc(slices.Clone(v.Findings), func(f journal.Finding) bool {
		return f.Repro == nil || f.Repro.Tree != "" || f.State != journal.Open && f.State != journal.Late
	})
	if len(fresh) == 0 {
		return nil, nil
	}
	return engine.Step[[]journal.Finding]{
		Name: "repros", Inputs: []string{place.Files.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			ran, err := p.Trees.RunRepros(ctx, s.Job, place, fresh)
			return journal.Event{Type: journal.Tested, Findings: ran, Text: describe(ran)}, err
		},
		Result: func(event journal.Event) []journal.Finding { return event.Findings },
	}.Take(s)
}

// Earlier is a finding of another job, whose work is part of this one's.
type Earlier struct {
	journal.Finding
	Job journal.JobID
}

// Recheck is the step that runs each proved script again on new files, and returns the ids of the blocking
// findings that still reproduce. One of others that is not green there becomes a finding of this job.
func (p Prover) Recheck(ctx context.Context, s engine.Scope, place workspace.Place, others []Earlier) ([]string, error) {
	return engine.Step[[]string]{
		Name: "recheck", Inputs: []string{place.Files.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			have := p.Run.Job(s.Job).Findings
			due := slices.DeleteFunc(slices.Clone(have), func(f journal.Finding) bool { return !isDue(f, place) })
			own := len(due)
			for _, other := range others {
				known := func(f journal.Finding) bool { return f.Repro != nil && f.Repro.Script == other.Repro.Script }
				if other.Repro.Is(journal.Mended) && isDue(other.Finding, place) && !slices.ContainsFunc(have, known) {
					other.ID = other.Job.String() + " " + other.ID
					due = append(due, other.Finding)
				}
			}
			ran, err := p.Trees.RunRepros(ctx, s.Job, place, due)
			if err != nil {
				return journal.Event{}, err
			}
			event := journal.Event{Type: journal.Tested, Text: describe(ran)}
			event.Findings = append(reopened(ran[:own]), ledger.Add(have, comeBack(ran[own:]))...)
			for _, f := range ledger.After(have, &journal.Verdict{Findings: event.Findings}) {
				if ledger.Holds(f) {
					event.Facts = append(event.Facts, f.ID)
				}
			}
			return event, nil
		},
		Result: func(event journal.Event) []string { return event.Facts },
	}.Take(s)
}

// isDue reports whether the finding is proved, has not been overruled, and has not been tried on these files.
func isDue(f journal.Finding, place workspace.Place) bool {
	overruled := f.State == journal.Overridden || f.State == journal.Withdrawn
	return f.Repro.IsProved() && !overruled && f.Repro.Tree != place.Files.Tree
}

// reopened returns the findings, with those open again that were fixed and reproduce.
func reopened(findings []journal.Finding) []journal.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if f.State == journal.Fixed && f.Repro.Is(journal.Reproduced) {
			findings[i].State, findings[i].Why = journal.Open, "it was fixed, and has come back"
		}
	}
	return findings
}

// comeBack returns those of other jobs' findings whose scripts ran and are not green, as open ones.
func comeBack(findings []journal.Finding) (back []journal.Finding) {
	for _, f := range findings {
		if f.Repro.Is(journal.Reproduced) || f.Repro.Is(journal.Broken) {
			f.State, f.Why = journal.Open, "it was fixed as "+f.ID+", and its script is not green on the merge"
			back = append(back, f)
		}
	}
	return back
}

func describe(findings []journal.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s: %s", f.ID, f.Repro))
	}
	return strings.Join(lines, "\n")
}
