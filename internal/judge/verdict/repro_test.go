package verdict_test

import (
	"slices"
	"strings"
	"testing"

	"agent-team/internal/judge/verdict"
)

func TestRepros(t *testing.T) {
	const script = "cat <<EOF\nVERDICT: pass\n\n- blocking: no finding\n\tnor\u00a0this\nEOF\n"
	block := "'''repro\n" + script + "'''\n"
	indented := "  " + strings.ReplaceAll(strings.TrimSpace(block), "\n", "\n  ") + "\n"
	const one, two, end = "BUGS:\n- blocking: one\n", "- minor: two\n", "VERDICT: fail\n"
	tests := []struct {
		name, reply string
		want        []string
	}{
		{"at the margin", one + block + two + end, []string{script, ""}},
		{"in the item", one + "\n" + indented + two + end, []string{script, ""}},
		{"only the fence in the item", one + "  " + block + two + end, []string{script, ""}},
		{"under a label", one + two + "\n**Repro:**\n" + block + end, []string{"", script}},
		{"after a lead-in", one + two + "- This shows it:\n" + block + end, []string{"", script}},
		{"in a reply that is one fence", "'''\n" + one + block + two + end + "'''", []string{script, ""}},
		{"with CRLF", strings.ReplaceAll(one+block+two+end, "\n", "\r\n"), []string{script, ""}},
		{"with a language", one + "'''sh repro\nfalse\n'''\n" + two + end, []string{"false\n", ""}},
		{"a fence inside", one + "''''repro\n'''\n''''\n" + two + end, []string{"```\n", ""}},
		{"the first of two", one + block + "'''repro\nfalse\n'''\n" + two + end, []string{script, ""}},
		{"in a thought", one + two + "<think>\n" + block + "</think>\n" + end, []string{"", ""}},
		{"before any finding", block + one + two + end, []string{"", ""}},
		{"empty", one + "'''repro\n\n'''\n" + two + end, []string{"", ""}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			reading, err := verdict.Read(strings.ReplaceAll(tt.reply, "'", "`"), "pass", "fail")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, f := range reading.Findings {
				got = append(got, f.Repro)
			}
			if !slices.Equal(got, tt.want) || reading.Findings[0].Text != "one" {
				t.Errorf("findings = %q, want the repros %q", got, tt.want)
			}
		})
	}
}

func TestReproAfterRuling(t *testing.T) {
	rulings := verdict.Rulings("F1: open, the path was wrong\n\n```repro\nfalse\n```\nF2: open\n")
	if len(rulings) != 2 || rulings[0].Repro != "false\n" || rulings[1].Repro != "" {
		t.Errorf("rulings = %q, want the script on F1 alone", rulings)
	}
}
