package sanitize

import "testing"

func TestText(t *testing.T) {
	tests := []struct{ name, in, want string }{
		{"ordinary", "a\tb\nünï", "a\tb\nünï"},
		{"colour", "\x1b[31mred\x1b[0m", "red"},
		{"window title", "\x1b]0;title\x07text", "text"},
		{"clipboard write without an end", "\x1b]52;c;aGk=\nnext", "52;c;aGk=\nnext"},
		{"eight-bit introducer", "a\u009b2Jb", "a2Jb"},
		{"carriage return and NUL", "fail\rpass\x00", "failpass"},
		{"direction override", "a\u202eb", "ab"},
		{"invalid UTF-8", "a\x9bb", "a\ufffdb"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Text(tt.in); got != tt.want {
				t.Errorf("Text(%q) = %q, want %q", tt.in, got, tt.want)
			}
		})
	}
}

func TestLine(t *testing.T) {
	if got, want := Line("ünï\n  code and more", 9), "ünï code…"; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
}
