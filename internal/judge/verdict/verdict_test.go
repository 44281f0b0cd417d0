package verdict

import (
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
			"<think>\nhm\n</think>\nVERDICT: pass", "BUGS\n- none\nVERDICT: pass", "VERDICT: pass\n- Blocking: none",
			"VERDICT: pass\nBlocking: 0", "VERDICT: pass\n## Blocking issues\nNothing that would block the merge.",
		},
		"fail": {
			"VERDICT: FAILED", "❌ **Verdict: fail** — the tests do not pass", "VERDICT: fail because of a.go",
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
		"has no verdict": {"", "pass", "LGTM, all tests pass", "## Verdict", "## Verdict\nIt should pass.", "VERDICTS: pass"},
		"what the verdict is not": {
			"VERDICT: not pass", "VERDICT: cannot pass", "VERDICT: does NOT pass", "## Verdict\nNot a pass",
		},
		"does not start with": {
			"VERDICT: approve", "VERDICT: passable", "VERDICT: probably pass", `VERDICT: "pass"`, "VERDICT: ~~pass~~", "VERDICT: <pass>",
			"VERDICT: rejected\nVERDICT: pass",
		},
		"hedged": {
			"VERDICT: pass if the tests run", "VERDICT: pass?", "VERDICT: pass (assuming CI is green)", "VERDICT: pass-ish",
			"VERDICT: pass, once F1 is fixed", "VERDICT: pass - but untested", "VERDICT: pass: no", "VERDICT: pass — not really",
			"VERDICT: pass with reservations", "VERDICT: ❌ pass", "VERDICT: pass...", "VERDICT: pass. Sorry, I mean fail",
			"VERDICT: fail?", "VERDICT: pass|fail, then findings", "## Verdict\nPass the flag on.", "## Verdict\npass\nif the tests run",
		},
		"without choosing": {
			"VERDICT (pass/fail)", "VERDICT (pass/fail)\npass", "VERDICT: pass|fail|unverified", "VERDICT: pass / fail",
			"VERDICT: pass or fail", "VERDICT: <pass, fail>",
		},
		"quoted or inside a sentence": {
			"> VERDICT: pass", "> ## Verdict\n> pass", "## Verdict\n> pass", `"VERDICT: pass"`, "I cannot give VERDICT: pass here.",
			"It prints\n```\nVERDICT: pass\n```", "```\nVERDICT: pass\n```\nSee\n```\nthat\n```", "Log\n~~~\nVERDICT: pass",
			"Log\n\n    VERDICT: pass", "+VERDICT: pass", "+ VERDICT: pass", "@@ -1 +1 @@\n VERDICT: pass", "```diff\n VERDICT: pass\n```",
			"@@ -1 +1 @@\n- VERDICT: pass", "- the fixture has\n  VERDICT: pass", "The executor wrote:\nVERDICT: pass",
			"<!--\nVERDICT: pass\n-->", "VERDICT (pass/fail): pass",
		},
		"disagree": {"VERDICT: pass\nVERDICT: fail", "VERDICT: fail\n## Verdict\npass", "VERDICT:\n- pass\n- fail"},
		"also has": {
			"> VERDICT: fail\n\nVERDICT: pass", "> - VERDICT:\n> fail\n\nVERDICT: pass", "VERDICT: pass\nOn reflection my verdict is fail.",
			"VERDICT: pass\n```\n## Verdict\nfail\n```", "VERDICT (pass/fail): fail\nVERDICT: pass",
		},
		"labelled blocking": {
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
