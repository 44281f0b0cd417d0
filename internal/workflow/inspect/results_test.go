package inspect

import (
	"testing"

	"agent-team/internal/journal"
)

func TestIsNamedIn(t *testing.T) {
	flags := []journal.Flag{{Kind: "test_deleted", Detail: "test_add_many is gone from test_calc.py"}}
	for test, want := range map[string]bool{
		"test_calc.py::test_add_many":      true,
		"test_calc.py::test_add_many[1-2]": true,
		"test_calc.py::test_add":           false,
	} {
		if got := isNamedIn(flags, test); got != want {
			t.Errorf("%s: got %t, want %t", test, got, want)
		}
	}
}
