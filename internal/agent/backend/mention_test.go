package backend_test

import (
	"testing"

	"agent-team/internal/agent/backend"
)

func TestUnmention(t *testing.T) {
	isFile := func(path string) bool { return path == "a.txt" || path == "b c.txt" || path == "d(1).txt" }
	for prompt, want := range map[string]string{
		"@@ -1 +1 @@ @Override me@example.com @": "@@ -1 +1 @@ @Override me@example.com @",
		"see @a.txt, (@a.txt) and x@a.txt.":      "see %a.txt, (%a.txt) and x%a.txt.",
		"@a.txt:3-9 @a.txt#L3 @ a.txt":           "%a.txt:3-9 %a.txt#L3 % a.txt",
		`@"b c.txt" @b\ c.txt @d(1).txt`:         `%"b c.txt" %b\ c.txt %d(1).txt`,
	} {
		if got := backend.Unmention(prompt, "%", isFile); got != want {
			t.Errorf("%q became %q, want %q", prompt, got, want)
		}
	}
}
