package results

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNamesArePortableAndDistinct(t *testing.T) {
	root := t.TempDir()
	ids := []string{"a[" + root + "/x.json]", "a[<Cart at 0x7f7eb4a735d0>]", "a[0x7f7eb4a735d0]",
		"a[[x] - y]", "b", "b", "b"}
	want := []string{"a[x.json]", "a[<Cart at 0x>]", "a[0x7f7eb4a735d0]", "a[[x] - y]", "b", "b #2", "b #3"}
	output := "=== short test summary info ===\n"
	for _, id := range ids {
		output += "FAILED t.py::" + id + " - assert [1] - 2\n"
	}
	var got []string
	for _, test := range Read(Run{Output: output, Root: root}).Tests {
		got = append(got, strings.TrimPrefix(test.Name, "t.py::"))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("go test", "--- FAIL: TestLong (0.00s)\n"+strings.Repeat("é", maxOutput)+"\nFAIL\nFAIL\tshop\t0.1s\n")
	for _, recording := range recordings(f) {
		run := replay(f, recording, 1)
		f.Add(run.Command, run.Output)
	}
	f.Fuzz(func(t *testing.T, command, output string) {
		report := Read(Run{Command: command, Output: output, Exit: 1})
		if report == nil {
			return
		}
		seen, failures := map[string]bool{}, 0
		for _, test := range report.Tests {
			if seen[test.Name] || len(test.Output) > maxOutput || !utf8.ValidString(test.Output) {
				t.Errorf("repeated name or bad text: %+v", test)
			}
			seen[test.Name] = true
			if test.Status == Failed {
				failures++
			}
		}
		if report.Unfinished == "" && (failures == 0 || failures != report.Failed) {
			t.Errorf("a red run is explained by %d named failures: %+v", failures, report)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	outputs := []struct{ name, head, line, tail string }{
		{"noise", "", "2026-01-01 request %d took 12 ms in the handler, and nothing failed\n", ""},
		{"go", "", "=== RUN   TestCart/case_%[1]d\n--- PASS: TestCart/case_%[1]d (0.00s)\n", "PASS\nok  \tshop\t1s\n"},
		{"pytest", "=== short test summary info ===\n", "PASSED tests/test_cart.py::test_adds[%d]\n",
			"1 passed in 1s\n"},
		{"cargo", "running 1 test\n", "test cart::tests::adds_up_%d ... ok\n", "test result: ok. 1 passed;\n"},
	}
	for _, o := range outputs {
		b.Run(o.name, func(b *testing.B) {
			var text strings.Builder
			for i := 0; text.Len() < 2<<20; i++ {
				fmt.Fprintf(&text, o.line, i)
			}
			run := Run{Output: o.head + text.String() + o.tail, Root: b.TempDir()}
			for b.Loop() {
				Read(run)
			}
		})
	}
}
