package workspace

import (
	"strings"
	"testing"

	"agent-team/internal/journal"
	"agent-team/internal/project/results"
)

func TestLikeFailuresAreShownOnce(t *testing.T) {
	tests := []struct {
		name, first, second string
		alike               bool
	}{
		{"pytest", "def test_a():\n>   f(1)\nE   NameError: x\nt.py:3", "def test_b():\n>   f(2)\nE   NameError: x\nt.py:9", true},
		{"pytest, other values", "E   assert 1 == 2", "E   assert 3 == 4", false},
		{"unittest", "Traceback:\n  File \"t.py\", line 3, in a\n    f(1)\nKeyError: 'x'", "Traceback:\n  File \"t.py\", line 9, in b\n    f(2)\nKeyError: 'x'", true},
		{"go", "=== RUN   A\n    a_test.go:7: no database\n--- FAIL: A (0.01s)\n", "=== RUN   B\n    a_test.go:19: no database\n--- FAIL: B (0.00s)\n", true},
		{"go, other values", "    a_test.go:7: got 1, want 2\n", "    a_test.go:7: got 3, want 4\n", false},
		{"jest", "TypeError: f is not a function\n> 3 | f(1)\n    at a (t.js:3:1)", "TypeError: f is not a function\n> 9 | f(2)\n    at b (t.js:9:1)", true},
		{"jest, other values", "Error: toBe\nExpected: 1\n    at a (t.js:3:1)", "Error: toBe\nExpected: 2\n    at a (t.js:3:1)", false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			report := &results.Report{Tests: []results.Test{
				{Name: "a", Status: results.Failed, Output: tt.first + "\n"}, {Name: "b", Status: results.Failed, Output: tt.second + "\n"},
			}}
			want := "FAILED a\n" + trimEnd(tt.first) + "\n\nFAILED b\n" + trimEnd(tt.second)
			if tt.alike {
				want = "FAILED a\n" + trimEnd(tt.first) + "\nFAILED in the same way: b"
			}
			if got := newFailures(report, journal.Check{Tests: &journal.Tests{New: []string{"a", "b"}}}, outputTail); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func trimEnd(text string) string { return strings.TrimRight(text, "\n") }
