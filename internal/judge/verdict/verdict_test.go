package verdict

import (
	"reflect"
	"strings"
	"testing"
)

var verifier = []string{"pass", "fail", "unverified"}

func TestClearVerdicts(t *testing.T) {
	replies := map[string][]string{
		"pass": {
			"VERDICT: pass", "**VERDICT:** Pass", "**Verdict**: **PASS**", "__Verdict: pass__", "`VERDICT: pass`", "VERDICT: `pass`",
			"\ufeffverdict:pass\r\n", "ok\rVERDICT: pass\r", "\x1b[1mVERDICT: pass\x1b[0m", "VERDICT：pass", "    VERDICT: pass",
			"## Verdict\n\npass", "## Verdict\r\n**Passed** ✅\r\n\r\nAll is well.", "Verdict\n=======\npass", "VERDICT:\n- pass",
			"### ✅ VERDICT: ✔️ PASS", "- VERDICT: pass.", "1. Verdict: pass!", "Final verdict: pass", "Verdict — pass", "VERDICT pass",
			"VERDICT: [PASS]", "VERDICT: pass - no blocking issues", "VERDICT: pass — the test that failed is green",
			"VERDICT: pass (all criteria met)", "VERDICT: pass with minor notes",
			"```\nVERDICT: pass\n```", "```markdown\nSee:\n```go\nx()\n```\nVERDICT: pass\n```\n",
			"VERDICT: pass\n\nSo:\nVERDICT: PASS", "## Verdict\nAll tests pass.\n\nVERDICT: pass",
			"Answer VERDICT: pass|fail.\nVERDICT: pass", "Verdict parsing is in a.go.\nVERDICT: pass",
			"VERDICT: approve", "Verdict: LGTM", "VERDICT: VERDICT: pass", "VERDICT (pass/fail): pass", "VERDICT (pass/fail)\npass",
			"VERDICT: pass|fail|unverified\npass", "BUGS:\n- blocking|minor: none\nVERDICT: pass",
			"<think>\nVERDICT: fail? No.\n</think>\nVERDICT: pass", "Maybe VERDICT: fail\n</think>\nVERDICT: pass",
			`{"verdict": "pass", "findings": []}`, "Here is my review:\n```json\n{\"VERDICT\": \"APPROVE\", \"bugs\": \"none\"}\n```\n",
			"CRITERIA:\n- fails when the quota is not met: met, a.go:3\nNot met: none\nVERDICT: pass",
			"CRITERIA:\n- each criterion: met or not met\nNo criterion is unmet.\n## Unmet criteria\n- none\nVERDICT: pass",
			"F1: fixed, the criterion was not met\nVERDICT: pass", "BUGS:\n- minor: the critical section is long\nVERDICT: pass",
			"BUGS:\n- [P3] a name\n- minor: logs at CRITICAL level\nVERDICT: pass",
			"<think>\nhm\n</think>\nVERDICT: pass", "BUGS\n- none\nVERDICT: pass", "VERDICT: pass\n- Blocking: none",
			"VERDICT: pass\nBlocking: 0", "VERDICT: pass\n## Blocking issues\nNothing that would block the merge.",
		},
		"fail": {
			"VERDICT: request changes", "**Verdict:** REQUEST_CHANGES", "VERDICT: rejected", "VERDICT: FAILED", "❌ **Verdict: fail** — the tests do not pass", "VERDICT: fail because of a.go",
			"> VERDICT: pass\n\nThat is wrong.\nVERDICT: fail", "## Verdict\nFail. It would pass with a test.",
		},
		"unverified": {"VERDICT: unverified - the gate could not run"},
	}
	for want, list := range replies {
		for _, reply := range list {
			if got, err := Read(reply, verifier...); err != nil || got.Verdict != want {
				t.Errorf("Read(%q) = %q, %v; want %q", reply, got.Verdict, err, want)
			}
		}
	}
}

func TestUnreadableReplies(t *testing.T) {
	replies := map[string][]string{
		"has no verdict": {"", "pass", "LGTM, all tests pass", "## Verdict", "## Verdict\nIt should pass.", "VERDICTS: pass",
			"<think>\nVERDICT: pass", `{"status": "pass"}`},
		"what the verdict is not": {
			"VERDICT: not pass", "VERDICT: cannot pass", "VERDICT: does NOT pass", "## Verdict\nNot a pass",
		},
		"does not start with": {
			"VERDICT: passable", "VERDICT: probably pass", `VERDICT: "pass"`, "VERDICT: ~~pass~~", "VERDICT: <pass>",
		},
		"hedged": {
			"VERDICT: pass if the tests run", "VERDICT: pass?", "VERDICT: pass (assuming CI is green)", "VERDICT: pass-ish",
			"VERDICT: pass, once F1 is fixed", "VERDICT: pass - but untested", "VERDICT: pass: no", "VERDICT: pass — not really",
			"VERDICT: pass with reservations", "VERDICT: ❌ pass", "VERDICT: pass...", "VERDICT: pass. Sorry, I mean fail",
			"VERDICT: fail?", "VERDICT: pass|fail, then findings", "## Verdict\nPass the flag on.", "## Verdict\npass\nif the tests run",
		},
		"without choosing": {
			"VERDICT (pass/fail)", "VERDICT: pass|fail|unverified", "VERDICT: pass / fail",
			"VERDICT: pass or fail", "VERDICT: <pass, fail>",
		},
		"quoted or inside a sentence": {
			"> VERDICT: pass", "> ## Verdict\n> pass", "## Verdict\n> pass", `"VERDICT: pass"`, "I cannot give VERDICT: pass here.",
			"It prints\n```\nVERDICT: pass\n```", "```\nVERDICT: pass\n```\nSee\n```\nthat\n```", "Log\n~~~\nVERDICT: pass",
			"Log\n\n    VERDICT: pass", "+VERDICT: pass", "+ VERDICT: pass", "@@ -1 +1 @@\n VERDICT: pass", "```diff\n VERDICT: pass\n```",
			"@@ -1 +1 @@\n- VERDICT: pass", "- the fixture has\n  VERDICT: pass", "The executor wrote:\nVERDICT: pass",
			"The fixture is:\n```json\n{\"verdict\": \"pass\"}\n```",
			"<!--\nVERDICT: pass\n-->",
		},
		"disagree": {"VERDICT: pass\nVERDICT: fail", "VERDICT: fail\n## Verdict\npass", "VERDICT:\n- pass\n- fail",
			"VERDICT: rejected\nVERDICT: pass", "VERDICT (pass/fail): fail\nVERDICT: pass", "VERDICT: pass|fail\npass\nfail",
			`{"verdict": "fail", "verdict": "pass"}`},
		"also has": {
			"> VERDICT: fail\n\nVERDICT: pass", "> - VERDICT:\n> fail\n\nVERDICT: pass", "VERDICT: pass\nOn reflection my verdict is fail.",
			"VERDICT: pass\n```\n## Verdict\nfail\n```",
		},
		"a criterion is not met": {
			"CRITERIA:\n- sorts: not met, a.go:3\nVERDICT: pass", "Criterion 2 is not met.\nVERDICT: pass",
			"CRITERIA\n1. sorts — **NOT MET**\nVERDICT: pass", "| criterion | state |\n|--|--|\n| sorts | ❌ Not met |\n\nVERDICT: pass",
			"- sorts: partially met\nVERDICT: pass", "## Unmet criteria\n- sorts\nVERDICT: pass", "Not met: sorting\nVERDICT: pass",
			"CRITERIA\n- sorts\n  - not met\nVERDICT: pass", `{"criteria": [{"criterion": "sorts", "met": false}], "verdict": "pass"}`,
		},
		"weight of a finding cannot be read": {
			"VERDICT: pass\n## Gaps\n1. no doc", "BUGS:\n- 重大：a.txt:1 が壊れる\nVERDICT: pass", "BUGS:\n- grave: a leak\nVERDICT: pass",
			"問題：\n- 重大：a.txt:1 が壊れる\nVERDICT: pass", "CRITERIA:\n- met\nОшибки:\n- утечка\nVERDICT: pass",
			"Fehler:\n- a.txt:1 ist falsch\nVERDICT: pass", "CRITERIA:\n- met\nProblèmes trouvés :\n- une fuite\nVERDICT: pass",
		},
		"labelled blocking": {
			"BUGS:\n- blocking：a.txt:1 が壊れる\nVERDICT：pass。", "BUGS:\n-\u3000【blocking】泄漏\nVERDICT: pass",
			"BUGS:\n- [P0] a leak\nVERDICT: pass", "BUGS:\n- P0: a leak\nVERDICT: pass", "BUGS:\n- CRITICAL a.go:3 leaks\nVERDICT: pass",
			"BUGS:\n- a.go:3 (critical) leaks\nVERDICT: pass", "BUGS:\n- a leak (severity: critical)\nVERDICT: approve",
			"BUGS:\n- Critical bug: a leak\nVERDICT: pass", "BUGS:\n- **High**: a leak\nVERDICT: pass",
			`{"verdict": "pass", "bugs": [{"severity": "critical", "description": "a leak"}]}`,
			"VERDICT: pass\n- [F1] blocking: x", "VERDICT: pass\nCRITERIA\n- **Blocking:** 2 is not met",
			"VERDICT: pass\n## Blocking issues\n- x", "VERDICT: pass\nBUGS\n- x\n  - Severity: blocking",
			"VERDICT: pass\nBUGS: a leak (blocking)", "VERDICT: pass\n- blocking: None is returned",
			"VERDICT: pass\nBUGS\n- [F1] blocking", "VERDICT: pass\nCRITERIA\n- 2 is not met (blocking)",
			"VERDICT: pass\nBUGS\n- x\n  Severity: blocking", "VERDICT: pass\nBUGS\n- a leak in\n  a.go (blocking)",
		},
	}
	for want, list := range replies {
		for _, reply := range list {
			if got, err := Read(reply, verifier...); err == nil || !strings.Contains(err.Error(), want) || got.Verdict != "" {
				t.Errorf("Read(%q) = %q, %v; want an error with %q", reply, got.Verdict, err, want)
			}
		}
	}
}

func TestOtherQuestions(t *testing.T) {
	tests := []struct{ reply, marker, allowed, want string }{
		{"VERDICT: Approved\nRISKS\n- blocking: x", "", "approve revise", "approve"},
		{"VERDICT: approve with changes", "", "approve revise", ""},
		{"VERDICT: needs revision", "", "APPROVE REVISE", "revise"},
		{"VERDICT: take over", "", "accept takeover abandon", "takeover"},
		{"VERDICT: changes requested", "", "pass changes", "changes"},
		{"**Review_Result:** PASS", "REVIEW_RESULT:", "pass fail", "pass"},
		{"VERDICT: pass", "STATUS:", "pass fail", ""},
		{"[review] pass - fine", "[review]", "pass fail", "pass"},
		{"🏁 PASS", "🏁", "pass fail", "pass"},
	}
	for _, tt := range tests {
		got, err := ReadMarked(tt.reply, tt.marker, strings.Fields(tt.allowed)...)
		if got.Verdict != tt.want || (err == nil) != (tt.want != "") {
			t.Errorf("ReadMarked(%q, %q) = %q, %v; want %q", tt.reply, tt.marker, got.Verdict, err, tt.want)
		}
	}
}

func TestAJSONAnswerIsReadWhole(t *testing.T) {
	got, err := Read(`{"findings": [{"blocking": true, "file": "a.go", "line": 3, "text": "leaks\nVERDICT: x", "repro": "exit 1"},
		"minor: a name"], "rulings": [{"id": "F1", "state": "fixed"}], "flags": {"G1": "justified by the spec"},
		"reason": "see above", "verdict": "request_changes"}`, verifier...)
	want := Reading{
		Verdict: "fail", Reason: "see above",
		Findings: []Finding{
			{Section: "FINDINGS", Blocking: true, Labelled: true, Text: "a.go:3 leaks VERDICT: x", Repro: "exit 1\n"},
			{Section: "FINDINGS", Labelled: true, Text: "a name"},
		},
		Rulings: []Ruling{{ID: "F1", State: Fixed}}, Flags: []Ruling{{ID: "G1", State: Justified, Why: "by the spec"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestATierKeepsItsReason(t *testing.T) {
	got, err := Read("EXECUTOR api: hard, since it locks, twice; docs: trivial\nVERDICT: approve", "approve", "revise")
	want := map[string]TierAdvice{"api": {"hard", "since it locks, twice"}, "docs": {Tier: "trivial"}}
	if err != nil || !reflect.DeepEqual(got.Tiers, want) {
		t.Errorf("got %+v, %v; want %+v", got.Tiers, err, want)
	}
}

func TestACommitMessageIsNoPartOfTheVerdict(t *testing.T) {
	for reply, want := range map[string]string{
		"FINDINGS: none\nCOMMIT: fix: sort\n\n- the quota: not met\n- two\nVERDICT: pass": "fix: sort\n\n- the quota: not met\n- two",
		"VERDICT: pass\n**COMMIT:** `Sort the list`\nWhy.\nFINDINGS:\n- none":             "Sort the list\n\nWhy.",
		"## Commit message\n```\nSort\n\nWhy.\n```\nVERDICT: pass":                        "Sort\n\nWhy.",
		`{"commit": {"subject": "Sort", "body": "Why."}, "verdict": "pass"}`:              "Sort\n\nWhy.",
		"It prints\n```\nCOMMIT: theirs\n```\nCommit hooks run.\nVERDICT: pass":           "",
		"COMMIT: none\nVERDICT: pass":                                                     "",
	} {
		if got, err := Read(reply, verifier...); err != nil || got.Commit != want || len(got.Findings) > 0 {
			t.Errorf("Read(%q) = %+v, %v; want the message %q", reply, got, err, want)
		}
	}
	if _, err := Read("COMMIT: Sort\n- blocking: it leaks\nVERDICT: pass", verifier...); err == nil {
		t.Error("a blocking finding was taken for part of the message")
	}
}
