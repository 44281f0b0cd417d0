package ledger

import (
	"fmt"
	"slices"

	"agent-team/internal/journal"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// NumberFlags gives each flag its id. One that was raised before keeps its id, and a ruling in its favour.
func NumberFlags(flags, raised []journal.Flag) []journal.Flag {
	last := len(raised)
	for i, f := range flags {
		same := func(old journal.Flag) bool { return old.Kind == f.Kind && old.Detail == f.Detail }
		at := slices.IndexFunc(raised, same)
		if at < 0 {
			last++
			flags[i].ID = fmt.Sprintf("G%d", last)
			continue
		}
		flags[i].ID = raised[at].ID
		if raised[at].Ruling == journal.Justified {
			flags[i].Ruling, flags[i].Why = journal.Justified, raised[at].Why
		}
	}
	return flags
}

// RuleOnFlags adds the verifier's rulings to v, and returns the ids of the flags that still need one.
// An unjustified flag is a blocking finding, whatever the verdict says.
func RuleOnFlags(
	v *journal.Verdict, flags []journal.Flag, rulings []verdict.Ruling, earlier []journal.Finding,
) (unruled []string) {
	for _, f := range flags {
		ruling, ruled := rulingOn(f.ID, rulings)
		if !ruled {
			if f.Ruling == journal.Needed || f.Ruling == journal.Unjustified {
				unruled = append(unruled, f.ID)
			}
			continue
		}
		f.Ruling, f.Why = journal.Ruling(ruling.State), ruling.Why
		v.Flags = append(v.Flags, f)
		if f.Ruling == journal.Unjustified {
			failFor(v, f, After(earlier, v))
		}
	}
	return unruled
}

// Unruled tells a judge why a pass that leaves these flags without a ruling does not count.
func Unruled(ids []string) error {
	const lacking = "it passes the work without ruling on %s; give each a line such as `FLAG %s: justified|unjustified why`"
	return fmt.Errorf(lacking, render.Few(ids), ids[0])
}

// failFor opens the finding for an unjustified flag, or reopens it if it is among the job's findings.
func failFor(v *journal.Verdict, flag journal.Flag, findings []journal.Finding) {
	text := "unjustified " + flag.Kind + ": " + flag.Detail
	finding := journal.Finding{ID: findingID(len(findings)), By: v.Member, Blocking: true, Text: text}
	if i := slices.IndexFunc(findings, func(old journal.Finding) bool { return old.Text == text }); i >= 0 {
		finding = findings[i]
	}
	finding.State, finding.Why = journal.Open, flag.Why
	v.Word = "fail"
	v.Findings = runstate.WithFindings(v.Findings, []journal.Finding{finding})
}
