// Package ledger turns what a judge said into the numbered findings and flags of a job.
//
// The ids are given out here and never by a judge, so a finding keeps its id for the life
// of its job, whichever member speaks of it next.
package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// Blocks reports whether a finding keeps the work from passing.
func Blocks(f journal.Finding) bool { return f.Blocking && f.State == journal.Open }

// Holds reports whether a finding blocks, and its script shows it on the latest work.
func Holds(f journal.Finding) bool { return Blocks(f) && f.Repro.Is(journal.Reproduced) }

// After returns a job's findings once the verdict is added to the earlier ones.
func After(earlier []journal.Finding, v *journal.Verdict) []journal.Finding {
	return runstate.WithFindings(earlier, v.Findings)
}

// NewVerdict returns the verdict of a reply, with its new findings and those earlier ones that it changes.
func NewVerdict(reply journal.Call, reading verdict.Reading, earlier []journal.Finding) *journal.Verdict {
	v := &journal.Verdict{Step: reply.Step, Member: reply.Member, Word: reading.Verdict, Reason: reading.Reason}
	v.Commit = relative(reading.Commit, reply.Dir)
	positive := v.Word == "pass" || v.Word == "approve"
	raised := slices.Clone(reading.Findings)
	for i, f := range raised {
		raised[i].Text = relative(f.Text, reply.Dir)
	}
	var superseded []journal.Finding
	for _, f := range earlier {
		ruling, ruled := rulingOn(f.ID, reading.Rulings)
		before, objects := len(raised), false
		raised = slices.DeleteFunc(raised, func(again verdict.Finding) bool {
			same := again.Text == f.Text || ruling.State == verdict.Open && strings.EqualFold(again.ID, f.ID)
			f.Blocking = f.Blocking || same && again.Blocking
			if same {
				objects = objects || !again.Intended
				ruling.Repro = cmp.Or(ruling.Repro, again.Repro)
			}
			return same
		})
		repeated := len(raised) < before
		switch {
		case f.State == journal.Withdrawn && ruling.State == verdict.Fixed:
			continue // there was nothing to fix
		case f.Repro.Is(journal.Reproduced) && ruling.State == verdict.Fixed:
			continue // its script shows that it is not
		case f.State == journal.Intended && !objects && (!ruled || ruling.State == verdict.Open):
			continue // the change is still there, and nobody has called it a defect
		case ruled:
			f.State, f.Why = journal.FindingState(ruling.State), ruling.Why
		case repeated && !positive:
			f.State = journal.Open
		case positive && Blocks(f) && !Holds(f):
			f.State, f.Why = journal.Fixed, ""
		default:
			continue
		}
		given := newRepro(ruling.Repro, reply.Dir)
		if f.State == journal.Open && given != nil && (f.Repro == nil || f.Repro.Script != given.Script) {
			if f.Repro.Is(journal.Passes) {
				superseded = append(superseded, fixedCaseOf(f))
			}
			f.Repro = given
		}
		v.Findings = append(v.Findings, f)
	}
	if objectsInProse(reading) && !slices.ContainsFunc(After(earlier, v), Blocks) {
		// The prose is the finding, or a rework would have nothing to go on.
		prose := strings.TrimSpace(sanitize.WithoutThinking(reply.Reply))
		raised = []verdict.Finding{{Blocking: true, Text: relative(prose, reply.Dir)}}
	}
	for i, f := range raised {
		state := journal.Open
		if f.Intended {
			state = journal.Intended
		}
		v.Findings = append(v.Findings, journal.Finding{
			ID: findingID(len(earlier) + i), By: reply.Member, State: state,
			Section: f.Section, Blocking: f.Blocking, Text: f.Text, Repro: newRepro(f.Repro, reply.Dir),
		})
	}
	v.Findings = append(v.Findings, Add(After(earlier, v), superseded)...)
	return v
}

// fixedCaseOf returns a finding that keeps f's script, which has proved it and now passes, when a judge gives f
// another. What the first script showed must stay fixed, whatever becomes of the second.
func fixedCaseOf(f journal.Finding) journal.Finding {
	f.Text = "as " + f.ID + " was first shown: " + f.Text
	f.State, f.Why = journal.Fixed, ""
	return f
}

// newRepro is nil for "".
func newRepro(script, checkout string) *journal.Repro {
	if script == "" {
		return nil
	}
	return &journal.Repro{Script: verdict.ForCopy(script, checkout), Status: journal.NotRun}
}

// Add returns findings from elsewhere with the ids that they have after the earlier ones.
func Add(earlier, more []journal.Finding) []journal.Finding {
	more = slices.Clone(more)
	for i := range more {
		more[i].ID = findingID(len(earlier) + i)
	}
	return more
}

func findingID(index int) string { return fmt.Sprintf("F%d", index+1) }

// relative takes the judge's checkout out of the paths in text, since it is gone by the time that anybody reads them.
func relative(text, checkout string) string {
	if checkout == "" {
		return text
	}
	return strings.ReplaceAll(text, checkout+"/", "")
}

func rulingOn(id string, rulings []verdict.Ruling) (verdict.Ruling, bool) {
	i := slices.IndexFunc(rulings, func(r verdict.Ruling) bool { return r.ID == id })
	if i < 0 {
		return verdict.Ruling{}, false
	}
	return rulings[i], true
}

// objectsInProse reports whether a verdict is negative, and names neither a finding nor an unjustified flag.
func objectsInProse(reading verdict.Reading) bool {
	negative := reading.Verdict == "fail" || reading.Verdict == "revise"
	unjustified := func(r verdict.Ruling) bool { return r.State == verdict.Unjustified }
	return negative && len(reading.Findings) == 0 && !slices.ContainsFunc(reading.Flags, unjustified)
}

// Converge keeps a re-verification from finding fault for ever: a new minor finding is recorded and does not block.
func Converge(v *journal.Verdict, earlier []journal.Finding) {
	for i, f := range v.Findings {
		isNew := !slices.ContainsFunc(earlier, func(old journal.Finding) bool { return old.ID == f.ID })
		if isNew && !f.Blocking && f.State == journal.Open {
			v.Findings[i].State = journal.Late
		}
	}
	if v.Word == "fail" && !slices.ContainsFunc(After(earlier, v), Blocks) {
		v.Word, v.Reason = "pass", "it said fail, but only for minor findings that are new after a rework"
	}
}

// ForRegressions returns the verdict that must follow v, because scripts have proved regressions among findings that
// its judge took for minor. It is nil when they have proved none.
func ForRegressions(v *journal.Verdict, findings []journal.Finding) *journal.Verdict {
	var regressions []journal.Finding
	for _, f := range findings {
		isMinor := !f.Blocking && (f.State == journal.Open || f.State == journal.Late)
		if isMinor && f.Repro.IsRegression() && f.Repro.Is(journal.Reproduced) {
			f.Blocking, f.State = true, journal.Open
			regressions = append(regressions, f)
		}
	}
	if len(regressions) == 0 {
		return nil
	}
	return &journal.Verdict{
		Step: v.Step, Member: v.Member, On: v.On, Word: "fail", Reason: "a regression blocks, whatever weight it was given",
		Findings: regressions, Second: true, Overturns: v.Word == "pass",
	}
}

// Event records a verdict, with a line of text for each of its findings.
func Event(v *journal.Verdict) journal.Event {
	lines := []string{Headline(v)}
	for _, f := range v.Findings {
		switch f.State {
		case journal.Open:
			lines = append(lines, fmt.Sprintf("%s %s: %s", f.ID, f.Weight(), sanitize.Flat(cmp.Or(f.Why, f.Text))))
		case journal.Late, journal.Intended:
			lines = append(lines, fmt.Sprintf("%s %s: %s", f.ID, f.State, sanitize.Flat(f.Text)))
		default: // its text was told when it was raised
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s: %s", f.ID, f.State, sanitize.Flat(f.Why)), ": "))
		}
	}
	for _, f := range v.Flags {
		lines = append(lines, fmt.Sprintf("flag %s %s: %s", f.ID, f.Ruling, sanitize.Flat(cmp.Or(f.Why, f.Detail))))
	}
	return journal.Event{Type: journal.Judged, Verdict: v, Text: strings.Join(append(lines, Advice(v)...), "\n")}
}

// Headline says who gave which verdict.
func Headline(v *journal.Verdict) string {
	line := fmt.Sprintf("%s by %s: %s", v.Step, v.Member, v.Word)
	if v.Reopen != "" {
		line += " " + v.Reopen
	}
	if v.Reason != "" {
		line += " (" + sanitize.Flat(v.Reason) + ")"
	}
	return line
}

// Advice is an audit's split and tiers, a line each.
func Advice(v *journal.Verdict) (lines []string) {
	if v.Split != "" {
		lines = append(lines, "split: "+sanitize.Flat(v.Split))
	}
	for _, id := range slices.Sorted(maps.Keys(v.Tiers)) {
		why := cmp.Or(sanitize.Flat(v.TierWhy[id]), "no reason was given")
		lines = append(lines, fmt.Sprintf("tier for %s: %s (%s)", id, v.Tiers[id], why))
	}
	return lines
}
