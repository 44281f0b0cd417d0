package ledger

import (
	"fmt"
	"strings"
	"testing"

	"agent-team/internal/journal"
	"agent-team/internal/judge/verdict"
)

func TestFindingsKeepTheirIDs(t *testing.T) {
	earlier := []journal.Finding{
		{ID: "F1", Blocking: true, Text: "off by one", State: journal.Open},
		{ID: "F2", Text: "odd name in src/a.go", State: journal.Open},
	}
	tests := []struct{ name, reply, want string }{
		{"a bare pass closes what blocked", "VERDICT: pass", "F1 fixed, F2 open"},
		{"a bare fail leaves it open", "VERDICT: fail", "F1 open, F2 open"},
		{"numbering anew", "F1: fixed\nBUGS:\n- [F1] blocking: leak\nVERDICT: fail", "F1 fixed, F2 open, F3 open"},
		{"listing it again", "F1: open\nBUGS:\n- [F1] blocking: still off\nVERDICT: fail", "F1 open, F2 open"},
		{"the same words", "BUGS:\n- off by one\nVERDICT: fail", "F1 open, F2 open"},
		{"the same words with a full path", "BUGS:\n- odd name in /checkout/src/a.go\nVERDICT: fail", "F1 open, F2 open"},
		{"an objection in prose", "F1: fixed\nNow it leaks.\nVERDICT: fail", "F1 fixed, F2 open, F3 open"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			reading, err := verdict.Read(tt.reply, "pass", "fail")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			v := NewVerdict(journal.Call{Reply: tt.reply, Dir: "/checkout"}, reading, earlier)
			for _, f := range After(earlier, v) {
				got = append(got, fmt.Sprintf("%s %s", f.ID, f.State))
			}
			if got := strings.Join(got, ", "); got != tt.want {
				t.Errorf("ledger is %q, want %q", got, tt.want)
			}
		})
	}
}

func TestWhichRegressionsGoBackAfterARework(t *testing.T) {
	earlier := []journal.Finding{{ID: "F1", Blocking: true, Text: "off by one", State: journal.Open}}
	for label, goesBack := range map[string]bool{"minor": true, "intended": false} {
		reading, err := verdict.Read("F1: fixed\nBUGS:\n- "+label+": it rounds up\nVERDICT: pass", "pass", "fail")
		if err != nil {
			t.Fatal(err)
		}
		v := NewVerdict(journal.Call{}, reading, earlier)
		Converge(v, earlier)
		findings := After(earlier, v)
		findings[1].Repro = &journal.Repro{Status: journal.Reproduced, Proved: true, Old: journal.NotReproduced}
		if got := ForRegressions(v, findings) != nil; got != goesBack {
			t.Errorf("a regression that is labelled %s goes back: %v, want %v", label, got, goesBack)
		}
	}
}

// ledgerAfter returns the findings as they are after this reply.
func ledgerAfter(t *testing.T, earlier []journal.Finding, reply string) []journal.Finding {
	t.Helper()
	reading, err := verdict.Read(reply, "pass", "fail")
	if err != nil {
		t.Fatal(err)
	}
	return After(earlier, NewVerdict(journal.Call{Reply: reply}, reading, earlier))
}

func TestAnIntendedChangeStaysOneUntilAJudgeSaysOtherwise(t *testing.T) {
	earlier := []journal.Finding{{ID: "F1", Text: "it rounds up", State: journal.Intended}}
	for reply, want := range map[string]journal.FindingState{
		"VERDICT: pass":           journal.Intended,
		"F1: open\nVERDICT: pass": journal.Intended,
		"- intended: it rounds up\n- blocking: it leaks\nVERDICT: fail": journal.Intended,
		"- blocking: it rounds up\nVERDICT: fail":                       journal.Open,
		"F1: fixed\nVERDICT: pass":                                      journal.Fixed,
	} {
		if got := ledgerAfter(t, earlier, reply)[0].State; got != want {
			t.Errorf("after %q it is %s, want %s", reply, got, want)
		}
	}
}

func TestAFixedScriptOutlivesItsReplacement(t *testing.T) {
	for status, want := range map[journal.ReproStatus]string{
		journal.Passes:     "F1 open second, F2 fixed first",
		journal.Reproduced: "F1 open second", // its judge may be correcting a script that demands too much
		journal.Broken:     "F1 open second",
	} {
		first := &journal.Repro{Script: "first", Status: status, Proved: true}
		earlier := []journal.Finding{{ID: "F1", Blocking: true, Text: "off by one", State: journal.Open, Repro: first}}
		var got []string
		for _, f := range ledgerAfter(t, earlier, "F1: open\n```repro\nsecond\n```\nVERDICT: fail") {
			got = append(got, fmt.Sprintf("%s %s %s", f.ID, f.State, strings.TrimSpace(f.Repro.Script)))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("with a script that is %s the ledger is %q, want %q", status, got, want)
		}
	}
}
