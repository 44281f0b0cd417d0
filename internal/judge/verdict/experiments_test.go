package verdict

import (
	"errors"
	"slices"
	"testing"
)

func TestAReplyWithoutAVerdictMayAskForExperiments(t *testing.T) {
	tests := []struct {
		name, reply string
		want        []string
	}{
		{"one fence alone", "```try\necho a\n```", []string{"echo a\n"}},
		{"prose and two", "First:\n```sh try\na\n\nb\n```\n- then\n  ~~~try\n  c\n  ~~~", []string{"a\n\nb\n", "c\n"}},
		{"a verdict that a script prints", "```try\ncat <<E\nVERDICT: pass\nE\n```", []string{"cat <<E\nVERDICT: pass\nE\n"}},
		{"a fence in the script", "````try\necho '\n```\n'\n````", []string{"echo '\n```\n'\n"}},
		{"a verdict that is put off", "```try\na\n```\nVERDICT: pending", []string{"a\n"}},
		{"with Windows line ends", "```try\r\na\r\n```\r\n", []string{"a\n"}},
		{"cut off", "```try\nrm -r build/", nil},
		{"empty", "```try\n\n```", nil},
		{"only thought of", "<think>\n```try\na\n```\n</think>\nHmm.", nil},
		{"another fence", "```sh\na\n```", nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := Read(tt.reply, "pass", "fail")
			var got []string
			if asked, ok := errors.AsType[*Experiments](err); ok {
				got = asked.Scripts
			}
			if err == nil || !slices.Equal(got, tt.want) {
				t.Errorf("Read(%q) asks for %q (%v), want %q", tt.reply, got, err, tt.want)
			}
		})
	}
}

func TestAVerdictBesideScriptsStands(t *testing.T) {
	r := read(t, "BUGS:\n- minor: a\n```try\necho blocking: b\n```\nVERDICT: pass")
	if r.Verdict != "pass" || len(r.Findings) != 1 || r.Findings[0].Text != "a" {
		t.Errorf("got %+v, want a pass with the one finding", r)
	}
}

func TestOnlyALeadingLabelSaysThatAChangeIsIntended(t *testing.T) {
	r := read(t, "BUGS:\n- intended: a\n- **[Intended]** b\n- minor: c, which may be: intended.\n- d - intended\nVERDICT: fail")
	var got []bool
	for _, f := range r.Findings {
		got = append(got, f.Intended)
	}
	if want := []bool{true, true, false, false}; !slices.Equal(got, want) {
		t.Errorf("intended = %v, want %v", got, want)
	}
}

func TestWhatWasIntendedInADefectExcusesNothing(t *testing.T) {
	for _, finding := range []string{
		"- minor: it rounds\n  Intended: 3\n  Actual: 2",
		"- minor: it rounds\n  - Intended: 3\n  - Actual: 2",
		"- minor: it rounds\nIntended: 3",
		"### minor: it rounds\n- **Intended:** 3",
	} {
		found := read(t, "## BUGS\n"+finding+"\n```repro\nx\n```\nVERDICT: pass").Findings
		if len(found) != 1 || found[0].Intended || found[0].Repro != "x\n" {
			t.Errorf("%q gives %+v, want one minor finding with the script", finding, found)
		}
	}
}

func TestRulingsWithFullWidthMarks(t *testing.T) {
	r := read(t, "F1：fixed 直った\nFLAG G1：justified，仕様どおり\nVERDICT：pass")
	if len(r.Rulings) != 1 || r.Rulings[0].State != Fixed || len(r.Flags) != 1 || r.Flags[0].State != Justified {
		t.Errorf("got %+v, want F1 fixed and G1 justified", r)
	}
}
