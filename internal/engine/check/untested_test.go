package check

import (
	"testing"

	"agent-team/internal/journal"
)

func TestRanTests(t *testing.T) {
	planned := func(run string) Command { return Command{Run: run, ByModel: true} }
	tests := []struct {
		name    string
		command Command
		tests   *journal.Tests
		want    bool
	}{
		{"a test passed", planned("make check"), &journal.Tests{Passed: 1, Failed: 1}, true},
		{"all were skipped", Command{Run: "pytest"}, &journal.Tests{Skipped: 2}, false},
		{"none matched", planned("pytest tests/"), &journal.Tests{}, false},
		{"the user's command is taken at its word", Command{Run: "./ci"}, nil, true},
		{"a linter", Command{Run: "ruff check tests/", IsCheck: true}, nil, false},
		{"a model's that names no test", planned("python -c 'import app'"), nil, false},
		{"a model's that names a test", planned("sh smoke_test.sh"), nil, true},
		{"a model's that names their folder", planned("prove tests/"), nil, true},
		{"a test at the top does not make every path one", planned("./build"), nil, false},
	}
	for _, tt := range tests {
		got := ranTests(journal.Check{Tests: tt.tests}, tt.command, []string{"smoke_test.sh", "tests/a.t"})
		if got != tt.want {
			t.Errorf("%s: got %t, want %t", tt.name, got, tt.want)
		}
	}
}
