package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, reply string) Reading {
	t.Helper()
	r, err := Read(reply, "pass", "fail", "approve", "revise", "accept")
	if err != nil {
		t.Fatalf("Read(%q): %v", reply, err)
	}
	return r
}

func TestFindings(t *testing.T) {
	// A finding is "section|id|severity|text", with the severity in capitals when the judge gave it.
	tests := []struct{ name, verdict, body, want string }{
		{"as asked", "fail", "BUGS\n- [F1] blocking: a_b is `nil`\nGAPS\n- minor: no doc", "BUGS|F1|BLOCKING|a_b is `nil`;GAPS||MINOR|no doc"},
		{"unlabelled under a fail", "fail", "## Gaps\n1. no doc", "GAPS||blocking|no doc"},
		{"full-width marks", "fail", "BUGS：\n- blocking：a.txt:1 が壊れる（例：空）。\n・【minor】名前\n- a.txt:2（minor）：遅い",
			"BUGS||BLOCKING|a.txt:1 が壊れる（例：空）。;BUGS||MINOR|名前;BUGS||MINOR|a.txt:2(minor) : 遅い"},
		{"none in other languages", "pass", "BUGS:\nなし\nGAPS：无。\nRISKS:\n- 없음\nDEVIATIONS:\n- Keine.", ""},
		{"none under a heading in another language", "pass", "Fehler:\n- Keine.\nProblemas:\n- ninguno", ""},
		{"not none in another language", "fail", "BUGS:\n- テストがない\n- 无法编译", "BUGS||blocking|テストがない;BUGS||blocking|无法编译"},
		{"dressed labels", "fail", "**Bugs:**\n* 🔴 **[F2] Blocking** — a\n* **F3** (minor): b\n* Non-blocking: c\n* d [minor]",
			"BUGS|F2|BLOCKING|a;BUGS|F3|MINOR|b;BUGS||MINOR|c;BUGS||MINOR|d [minor]"},
		{"words that are no labels", "fail", "BUGS\n- blocking I/O in init\n- [F1] open files leak", "BUGS||blocking|blocking I/O in init;BUGS|F1|blocking|open files leak"},
		{"several lines", "fail", "BUGS:\n- a\n  goes on\n  - nested\n\n  ```\n  - code\n  ```\nEvidence: a.go:3\n- b\n\nThat is all.",
			"BUGS||blocking|a\n  goes on\n  - nested\n  ```\n  - code\n  ```\nEvidence: a.go:3;BUGS||blocking|b"},
		{"on the heading's line", "fail", "BUGS: off by one in a.go:3\nGAPS: minor: no doc", "BUGS||blocking|off by one in a.go:3;GAPS||MINOR|no doc"},
		{"prose", "fail", "## Bugs\nIt leaks.\n\n## Gaps\nThere are two:\n- a", "BUGS||blocking|It leaks.;GAPS||blocking|a"},
		{"headings as items", "fail", "- **BUGS**:\n  - a\n  - b\n- **GAPS**: none", "BUGS||blocking|a;BUGS||blocking|b"},
		{"findings as headings", "fail", "## BUGS\n### 1. Missing error check in the loop\n- a.go:3\n## GAPS\n- b",
			"BUGS||blocking|Missing error check in the loop\n- a.go:3;GAPS||blocking|b"},
		{"labels as headings", "fail", "## BUGS\n### Blocking\n- a\n### Minor\n- b", "BUGS||BLOCKING|a;BUGS||MINOR|b"},
		{"a table", "fail", "## Bugs\n| # | Severity | What |\n|---|---|---|\n| 1 | minor | a |", "BUGS||MINOR|a"},
		{"none", "fail", "BUGS: none\nGAPS\n- None found.\n## Risks\n_No significant risks identified._\nDEVIATIONS: N/A — as specified", ""},
		{"not none", "fail", "GAPS\n- None of it is tested\n- No test for 0\n- None. But 0 panics",
			"GAPS||blocking|None of it is tested;GAPS||blocking|No test for 0;GAPS||blocking|None. But 0 panics"},
		{"none, with its reason", "pass", "BUGS:\n- none, old and new agree\nGAPS:\nnone: it is tested\nRISKS:\n- No regressions found.", ""},
		{"none, with an exception", "fail", "BUGS:\n- None, 0 and 1 crash\n- none, apart from a leak",
			"BUGS||blocking|None, 0 and 1 crash;BUGS||blocking|none, apart from a leak"},
		{"an account of experiments", "pass",
			"## Experiments\n- no difference\n**What could break**\n- b.go: safe\nBUGS: none\n\nWhat I tried:\n- a\n\nOverall:\n- fine", ""},
		{"a decision's words on findings", "accept", "- [F1] is wrong\nREASON: a.go:3 guards it", "|F1|minor|is wrong"},
		{"evidence", "fail", "CRITERIA\n- 1 met: a.go:3\n## What I checked\n- b\n**Summary**\n- c\nBUGS\n- Summary: wrong count", "BUGS||blocking|Summary: wrong count"},
		{"headings within evidence", "pass", "## Criteria\n### 1. Prints JSON\n- met\n**Exits 0**\n- met", ""},
		{"criteria that start like headings", "pass", "CRITERIA\n1. Issues: listed, a.go:3\n2. JSON\n- Split: works\n- met", ""},
		{"a heading of the judge's own", "fail", "## Security\n- a", "SECURITY||blocking|a"},
		{"no heading under a fail", "fail", "- a\n- b", "||blocking|a;||blocking|b"},
		{"no heading under a pass", "pass", "- all tests pass", ""},
		{"an empty label", "fail", "BUGS\n- [F1] blocking\n  it leaks", "BUGS|F1|BLOCKING|it leaks"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			for _, f := range read(t, "VERDICT: "+tt.verdict+"\n"+tt.body).Findings {
				label := "minor"
				if f.Blocking {
					label = "blocking"
				}
				if f.Labelled {
					label = strings.ToUpper(label)
				}
				got = append(got, fmt.Sprintf("%s|%s|%s|%s", f.Section, f.ID, label, f.Text))
			}
			if got := strings.Join(got, ";"); got != tt.want {
				t.Errorf("got  %q\nwant %q", got, tt.want)
			}
		})
	}
}

func TestRulings(t *testing.T) {
	tests := map[string][]Ruling{
		"F1: disputed the spec asks for it": {{ID: "F1", State: Disputed, Why: "the spec asks for it"}},
		"- **f2**: ✅ Fixed — see\n  a.go:3": {{ID: "F2", State: Fixed, Why: "see\n  a.go:3"}},
		"- [F1] fixed.\n- F2 (leak): open":  {{ID: "F1", State: Fixed}, {ID: "F2", State: Open}},
		"F1, F2 and F3: resolved":           {{ID: "F1", State: Fixed}, {ID: "F2", State: Fixed}, {ID: "F3", State: Fixed}},
		"F1: not fixed\nF2 is still open":   {{ID: "F1", State: Open}, {ID: "F2", State: Open}},
		"F1: withdrawn I misread it":        {{ID: "F1", State: Withdrawn, Why: "I misread it"}},
		"- **F1** — Retracted.":             {{ID: "F1", State: Withdrawn}},
		"F1: not withdrawn":                 {{ID: "F1", State: Open}},
		"F1: withdrawn\nF1: open":           {{ID: "F1", State: Open}},
		"- [F1] withdrawn sums count twice": nil,
		"F1: partially fixed":               {{ID: "F1", State: Open}},
		"F1: open a\nF1: fixed b":           {{ID: "F1", State: Open, Why: "a"}},
		"F1: fixed|open|disputed why":       nil,
		"> F1: fixed\nI think F2: fixed":    nil,
	}
	for reply, want := range tests {
		if got := Rulings(reply); !slices.Equal(got, want) {
			t.Errorf("Rulings(%q) = %q, want %q", reply, got, want)
		}
	}
}

func TestRulingsAndFlagsAreNoFindings(t *testing.T) {
	r := read(t, "VERDICT: fail\nBUGS\n- F1: open still leaks\n- **FLAG G1:** justified - the spec drops it\nFLAG G2: not justified\nFLAG G3: justified|unjustified")
	flags := []Ruling{{ID: "G1", State: Justified, Why: "the spec drops it"}, {ID: "G2", State: Unjustified}}
	if len(r.Findings) > 0 || !slices.Equal(r.Rulings, []Ruling{{ID: "F1", State: Open, Why: "still leaks"}}) || !slices.Equal(r.Flags, flags) {
		t.Errorf("got %+v", r)
	}
}

func TestTiers(t *testing.T) {
	want := map[string]string{"my_api": "hard", "web-ui": "trivial"}
	for _, body := range []string{
		"EXECUTOR my_api: hard\nEXECUTOR web-ui: Trivial",
		"EXECUTOR: my_api=hard, web-ui=trivial",
		"## Executor\n- `my_api`: **hard** (locks, and more)\n- **web-ui** — trivial\n- x: hard|default|trivial",
		"**EXECUTOR:**\n| id | tier |\n|--|--|\n| my_api | default → hard |\n| web-ui | trivial |",
		"- **EXECUTOR** my_api: hard\n- EXECUTOR web-ui: trivial",
	} {
		if r := read(t, "VERDICT: revise\nRISKS: none\n"+body); !maps.EqualFunc(r.Tiers, want, func(got TierAdvice, tier string) bool { return got.Tier == tier }) || len(r.Findings) > 0 {
			t.Errorf("%q gives %+v", body, r)
		}
	}
}

func TestSplitAndReason(t *testing.T) {
	tests := []struct{ reply, split, reason string }{
		{"VERDICT: approve\nSPLIT: no, it is one file", "", ""},
		{"VERDICT: approve\nSPLIT: no|yes how", "", ""},
		{"VERDICT: approve\nSPLIT: not needed", "", ""},
		{"VERDICT: approve\n**SPLIT:** Yes — api and ui", "api and ui", ""},
		{"VERDICT: approve\n## Split\n\nyes\n- api\n- ui\n\nGood luck.", "- api\n- ui", ""},
		{"VERDICT: approve\nSPLIT: yes", "yes", ""},
		{"VERDICT: accept\n**Reason:** it is\ncosmetic\n\nBye.", "", "it is\ncosmetic"},
		{"VERDICT: accept\nREASON: F1 is open only in name", "", "F1 is open only in name"},
		{"VERDICT: accept\nREASON: minor: a typo", "", "minor: a typo"},
		{"VERDICT: accept - it is cosmetic", "", "it is cosmetic"},
	}
	for _, tt := range tests {
		if r := read(t, tt.reply); r.Split != tt.split || r.Reason != tt.reason || len(r.Findings) > 0 {
			t.Errorf("Read(%q) = %+v; want split %q and reason %q", tt.reply, r, tt.split, tt.reason)
		}
	}
}
