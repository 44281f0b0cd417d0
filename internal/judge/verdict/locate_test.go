package verdict

import "testing"

func TestLocate(t *testing.T) {
	changed := []string{"api/user.go", "api/util.go", "db/util.go", "app/[id]/my page.tsx", "Makefile"}
	known := Files{Changed: changed, All: append([]string{"main.go", "cmd/main.go"}, changed...)}
	tests := []struct {
		text, file string
		line       int
	}{
		{"api/user.go:12 leaks", "api/user.go", 12},
		{"**`./api/user.go:12-20`** leaks", "api/user.go", 12},
		{"`b/api/user.go`, line 12: leaks", "api/user.go", 12},
		{"a leak in user.go (lines 12-14)", "api/user.go", 12},
		{"/state/reviewer-1/cmd/main.go#L7 panics", "cmd/main.go", 7},
		{"app/[id]/my page.tsx:3:9 is blank", "app/[id]/my page.tsx", 3},
		{"dials localhost:8080 in main.go:4", "main.go", 4},
		{"Makefile: no test target", "Makefile", 0},
		{"util.go:5 could be either", "", 0},
		{"domain.go:5 is not main.go", "", 0},
		{"nothing is tested", "", 0},
	}
	for _, tt := range tests {
		if file, line := known.Locate(tt.text); file != tt.file || line != tt.line {
			t.Errorf("Locate(%q) = %q, %d, want %q, %d", tt.text, file, line, tt.file, tt.line)
		}
	}
}
