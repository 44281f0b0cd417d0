package task

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/plain"
	"agent-team/internal/runstate"
)

func blocks(f journal.Finding) bool { return f.Blocking && f.State == journal.Open }

func unjustified(r verdict.Ruling) bool { return r.State == verdict.Unjustified }

// newVerdict lays a judge's reading on the job's findings so far. The engine gives
// out the ids, so a finding keeps its own whichever member speaks of it next.
func newVerdict(reply journal.Call, reading verdict.Reading, ledger []journal.Finding, positive bool) *journal.Verdict {
	v := &journal.Verdict{Step: reply.Step, Member: reply.Member, Word: reading.Verdict, Reason: reading.Reason}
	raised := slices.Clone(reading.Findings)
	for _, f := range ledger {
		i := slices.IndexFunc(reading.Rulings, func(r verdict.Ruling) bool { return r.ID == f.ID })
		stillOpen := i >= 0 && reading.Rulings[i].State == verdict.Open
		before := len(raised)
		raised = slices.DeleteFunc(raised, func(again verdict.Finding) bool {
			same := again.Text == f.Text || stillOpen && strings.EqualFold(again.ID, f.ID)
			f.Blocking = f.Blocking || same && again.Blocking
			return same
		})
		switch repeated := len(raised) < before; {
		case i >= 0:
			f.State, f.Why = journal.FindingState(reading.Rulings[i].State), reading.Rulings[i].Why
		case repeated && !positive:
			f.State = journal.Open
		case positive && blocks(f):
			f.State, f.Why = journal.Fixed, ""
		default:
			continue
		}
		v.Findings = append(v.Findings, f)
	}
	negative := (reading.Verdict == "fail" || reading.Verdict == "revise") && !slices.ContainsFunc(reading.Flags, unjustified)
	if negative && len(reading.Findings) == 0 && !slices.ContainsFunc(after(ledger, v), blocks) {
		// It objected in prose. That prose is the finding, or the rework would have nothing to go on.
		raised = []verdict.Finding{{Blocking: true, Text: strings.TrimSpace(reply.Reply)}}
	}
	for i, f := range raised {
		v.Findings = append(v.Findings, journal.Finding{
			ID: fmt.Sprintf("F%d", len(ledger)+i+1), By: reply.Member, Section: f.Section, Blocking: f.Blocking, Text: f.Text, State: journal.Open,
		})
	}
	return v
}

// converge keeps a re-verification from finding fault for ever: a new minor finding is recorded and does not block.
func converge(v *journal.Verdict, ledger []journal.Finding) {
	for i, f := range v.Findings {
		if !f.Blocking && !slices.ContainsFunc(ledger, func(old journal.Finding) bool { return old.ID == f.ID }) {
			v.Findings[i].State = journal.Late
		}
	}
	if v.Word == "fail" && !slices.ContainsFunc(after(ledger, v), blocks) {
		v.Word, v.Reason = "pass", "it said fail, but only for minor findings that are new after a rework"
	}
}

// after is the ledger once the verdict is in it.
func after(ledger []journal.Finding, v *journal.Verdict) []journal.Finding {
	return runstate.WithFindings(ledger, v.Findings)
}

// judged is the event that records a verdict, and tells it with its findings.
func judged(v *journal.Verdict) journal.Event {
	lines := []string{fmt.Sprintf("%s by %s: %s", v.Step, v.Member, v.Word)}
	if v.Reason != "" {
		lines[0] += " (" + plain.Line(v.Reason, 300) + ")"
	}
	for _, f := range v.Findings {
		state, text := string(f.State), cmp.Or(f.Why, f.Text)
		if f.State == journal.Open {
			state = f.Weight()
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", f.ID, state, plain.Line(text, 500)))
	}
	for _, f := range v.Flags {
		lines = append(lines, fmt.Sprintf("flag %s %s: %s", f.ID, f.Ruling, plain.Line(cmp.Or(f.Why, f.Detail), 300)))
	}
	if v.Split != "" {
		lines = append(lines, "split: "+plain.Line(v.Split, 300))
	}
	for _, id := range slices.Sorted(maps.Keys(v.Tiers)) {
		lines = append(lines, fmt.Sprintf("tier for %s: %s", id, v.Tiers[id]))
	}
	return journal.Event{Type: journal.Judged, Verdict: v, Text: strings.Join(lines, "\n")}
}
