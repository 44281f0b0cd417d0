package untested

import "testing"

func TestIsProse(t *testing.T) {
	tests := []struct {
		work Work
		want bool
	}{
		{Work{Task: "Fix the typo in the README."}, true},
		{Work{Task: "describe paging in `docs/api.md`"}, true},
		{Work{Task: "add paging to list.py, and mention it in the docs"}, false},
		{Work{Task: "add paging"}, false},
		{Work{Task: "add paging", Files: []string{"docs/**", "NEWS.rst"}}, true},
		{Work{Task: "fix the README", Files: []string{"README.md", "src/**"}}, false},
	}
	for _, tt := range tests {
		if got := tt.work.isProse(); got != tt.want {
			t.Errorf("%+v: got %v, want %v", tt.work, got, tt.want)
		}
	}
}
