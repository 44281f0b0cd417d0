package tamper

import "testing"

func TestIsSource(t *testing.T) {
	tests := []struct {
		file, content string
		want          bool
	}{
		{file: "lib.sh", want: true},
		{file: "src/lib.rs", want: true},
		{file: "bin/run", content: "#!/bin/sh\n", want: true},
		{file: "README", content: "one\n"},
		{file: "guide.md"},
		{file: "data.json"},
		{file: "calc_test.go"},
		{file: "check.sh"},
		{file: "vendor/dep/dep.go"},
		{file: "vite.config.ts"},
	}
	for _, tt := range tests {
		got := IsSource(tt.file, []string{"sh check.sh"}, func() []byte { return []byte(tt.content) })
		if got != tt.want {
			t.Errorf("%s: got %t, want %t", tt.file, got, tt.want)
		}
	}
}
