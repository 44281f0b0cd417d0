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
	"agent-team/internal/engine/check"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
)

// Prover runs the scripts of one run.
type Prover struct {
	log    *engine.Journal
	calls  *call.Caller
	checks *check.Checker
}

// New runs nothing.
func New(r *engine.Run, calls *call.Caller, checks *check.Checker) Prover {
	return Prover{
		log:   r.Journal,
		calls: calls, checks: checks,
	}
}

// runNew is the step that runs the scripts which came with a verdict. It returns the findings that have one.
func (p Prover) runNew(
	ctx context.Context, s engine.Scope, subject check.Subject, v *journal.Verdict,
) ([]journal.Finding, error) {
	fresh := slices.DeleteFunc(slices.Clone(v.Findings), func(f journal.Finding) bool {
		isNew := slices.Contains([]journal.FindingState{journal.Open, journal.Late, journal.Intended}, f.State)
		return f.Repro == nil || f.Repro.Tree != "" || !isNew
	})
	if len(fresh) == 0 {
		return nil, nil
	}
	return engine.Step[[]journal.Finding]{
		Name: "repros", Inputs: []string{subject.Files.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			ran, err := p.checks.RunScripts(ctx, subject, fresh)
			return journal.Event{Type: journal.Tested, Findings: ran, Text: describe(ran)}, err
		},
		Result: func(event journal.Event) []journal.Finding { return event.Findings },
	}.Take(s)
}

// Recheck is the step that has each script that is due run on new files, and returns the ids of the blocking
// findings that still reproduce. Another job's or an earlier run's that fails there becomes a finding of this job.
func (p Prover) Recheck(ctx context.Context, s engine.Scope, subject check.Subject) ([]string, error) {
	return engine.Step[[]string]{
		Name: "recheck", Inputs: []string{subject.Files.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			tried, err := p.checks.Scripts(ctx, subject)
			if err != nil {
				return journal.Event{}, err
			}
			have := p.log.Job(s.Job).Findings
			event := newsOf(tried, s.Job, have)
			for _, f := range ledger.After(have, &journal.Verdict{Findings: event.Findings}) {
				if ledger.Holds(f) {
					event.Holding = append(event.Holding, f.ID)
				}
			}
			return event, nil
		},
		Result: func(event journal.Event) []string { return event.Holding },
	}.Take(s)
}

// newsOf is the event that brings the job's findings, have, up to date with how the scripts came out.
func newsOf(tried []check.Tried, job journal.JobID, have []journal.Finding) journal.Event {
	var own, back, told []journal.Finding
	for _, t := range tried {
		f := t.Finding
		f.Repro = t.Now
		isClosed := f.State == journal.Fixed || f.State == journal.Late && f.Blocking
		switch shows := t.Now.Is(journal.Reproduced); {
		case t.Job == job && shows && isClosed:
			f.State, f.Why = journal.Open, whyOpen(t, "it was fixed, and has come back")
			own = append(own, f)
		case t.Job == job && t.IsNews():
			own = append(own, f)
		case t.Job != job && (shows || t.Now.Is(journal.Broken) && t.Repro.Is(journal.Passes)):
			f.State, f.Why = journal.Open, whyOpen(t, "it was fixed as "+t.Name()+", and its script is not green on the merge")
			back = append(back, f)
		}
		if t.Job != job {
			f.ID = t.Name()
		}
		if t.IsNews() {
			told = append(told, f)
		}
	}
	return journal.Event{Type: journal.Tested, Findings: append(own, ledger.Add(have, back)...), Text: describe(told)}
}

// whyOpen says why a finding is open again. ifFixed is the reason for one that was fixed.
func whyOpen(t check.Tried, ifFixed string) string {
	switch t.State {
	case journal.Fixed:
		return ifFixed
	case journal.Late:
		return "it was proved on work that was set aside, and its script shows it in this work too"
	}
	return "it was proved as " + t.Name() + ", and its script is not green here"
}

func describe(findings []journal.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s: %s", f.ID, f.Repro))
	}
	return strings.Join(lines, "\n")
}
