package verdict

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes rapid's seed, so that a failure repeats. -rapid.seed=0 explores.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func pick(t *rapid.T, from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }

func dressed(t *rapid.T, value string) string {
	emphasis := pick(t, "", "**", "`", "_")
	line := pick(t, "", "## ", "- ", "✅ ") + emphasis + "Verdict" + pick(t, ": ", ":", " — ", ":\n") + value + emphasis + pick(t, "", ".")
	return rapid.SampledFrom([]func(string) string{strings.ToUpper, strings.ToLower}).Draw(t, "case")(line)
}

// among shuffles parts into the ordinary matter of a review.
func among(t *rapid.T, parts ...string) string {
	filler := rapid.SampledFrom([]string{
		"All tests pass.", "BUGS: none", "## Gaps\n- minor: no doc", "CRITERIA\n1. met: a.go:3", "F1: fixed", "Output\n```\nFAIL\n```", "> pass", "---",
	})
	parts = rapid.Permutation(append(parts, rapid.SliceOfN(filler, 0, 6).Draw(t, "filler")...)).Draw(t, "order")
	return strings.ReplaceAll(strings.Join(parts, "\n\n"), "\n", pick(t, "\n", "\r\n"))
}

func TestDressNeverChangesAVerdict(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := pick(t, verifier...)
		reply := among(t, dressed(t, want))
		if got, err := Read(reply, verifier...); got.Verdict != want {
			t.Fatalf("Read(%q) = %q, %v; want %q", reply, got.Verdict, err, want)
		}
	})
}

func TestDoubtIsNeverAPass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quoted := func(s string) string { return "> " + strings.ReplaceAll(s, "\n", "\n> ") }
		pass, fail := dressed(t, "pass"), dressed(t, "fail")
		reply := among(t, rapid.SampledFrom([][]string{
			{}, {pass, fail}, {pass, quoted(fail)}, {quoted(pass)}, {"It has\n```\n" + pass + "\n```"}, {pass, "- blocking: x"},
			{dressed(t, pick(t, "not pass", "pass if x", "pass?", "pass/fail", "pass or fail"))},
		}).Draw(t, "doubt")...)
		if got, _ := Read(reply, verifier...); got.Verdict == "pass" {
			t.Fatalf("Read(%q) is a pass", reply)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("**VERDICT:** pass\nBUGS: none\n- [F1] minor: x\n  y\nF2: fixed\nFLAG G1: justified", "VERDICT:")
	f.Add("```\n## Status\nfail\nEXECUTOR a: hard\nSPLIT: yes\n| a |\n| blocking | b |\n```", "STATUS")
	f.Fuzz(func(t *testing.T, reply, marker string) {
		r, err := ReadMarked(reply, marker, verifier...)
		if (err == nil) != slices.Contains(verifier, r.Verdict) {
			t.Fatalf("verdict %q with error %v", r.Verdict, err)
		}
		if r.Verdict == "pass" && slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Blocking }) {
			t.Fatalf("a pass with a blocking finding: %+v", r)
		}
		if r, _ := Read(reply+"\n\nVERDICT: fail", verifier...); r.Verdict == "pass" {
			t.Fatal("a pass that ends in a fail")
		}
	})
}

// BenchmarkHugeReply should show the same MB/s at both sizes.
func BenchmarkHugeReply(b *testing.B) {
	shapes := map[string]string{
		"findings": "- [F1] minor: the loop in a.go:3 skips the last item\n", "nested": "  more\n", "markers": "verdict ",
		"fences": "```go\n", "prose": "It reads well, and the tests cover it.\n", "one line": "unit (", "dashes": "- ",
	}
	for name, unit := range shapes {
		for size, bytes := range map[string]int{"1MB": 1 << 20, "10MB": 10 << 20} {
			b.Run(name+"/"+size, func(b *testing.B) {
				reply := "VERDICT: fail\nBUGS\n- " + strings.Repeat(unit, bytes/len(unit))
				b.SetBytes(int64(len(reply)))
				for b.Loop() {
					if _, err := Read(reply, verifier...); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
