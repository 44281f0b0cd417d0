package sanitize

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzText(f *testing.F) {
	for _, seed := range []string{"a\tb\n", "\x1b[31mred", "\x1b\x1b[0m[2J", "\x1b]0;t\a", "\xc2\x00\x9b2J", "\u009b\u202e\x7f\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		active := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202e' }
		if text := Text(s); !utf8.ValidString(text) || strings.ContainsFunc(text, active) || Text(text) != text {
			t.Errorf("Text(%q) = %q", s, text)
		}
		if line := Line(s, 10); strings.Contains(line, "\n") || utf8.RuneCountInString(line) > 10 {
			t.Errorf("Line(%q) = %q", s, line)
		}
		var back string
		encoded, _ := json.Marshal(s)
		safe := JSON(string(encoded))
		if json.Unmarshal([]byte(safe), &back) != nil || back != string([]rune(s)) || strings.ContainsFunc(safe, active) {
			t.Errorf("JSON(%s) = %s", encoded, safe)
		}
	})
}
