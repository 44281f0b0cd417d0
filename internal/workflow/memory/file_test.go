package memory

import (
	"fmt"
	"strings"
	"testing"
)

func TestUpdate(t *testing.T) {
	tests := []struct{ name, was, now, summary, want string }{
		{"a summary replaces the notes", "a\n", "a\n", "b", "b\n"},
		{"an added line stays", "a\n", "a\nmine\n", "b", "b\nmine\n"},
		{"a removed line stays out", "a\nb\n", "b\n", "a\nb\nc", "b\nc\n"},
		{"a repeated write changes nothing", "a\n", "b\nmine\n", "b", "b\nmine\n"},
		{"no summary adds the log", "a\n", "a\nmine\n", "", "a\nmine\n- run 1: x\n"},
	}
	for _, tt := range tests {
		if got := update(tt.was, tt.now, tt.summary, []string{"- run 1: x"}); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestUpdateStaysWithinTheLimit(t *testing.T) {
	var log []string
	for i := range limit {
		log = append(log, fmt.Sprint(logPrefix, i))
	}
	for _, summary := range []string{"", strings.Repeat("é", limit), strings.Repeat("a line\n", limit)} {
		if got := update("", "mine\n", summary, log); len(got) > limit || !strings.Contains(got, "mine\n") {
			t.Errorf("%d bytes, beginning %.40q: want at most %d, with the hand edit", len(got), got, limit)
		}
	}
}
