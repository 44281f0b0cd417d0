package quiet

import (
	"strings"
	"testing"
)

func TestNothingIsClosed(t *testing.T) {
	// A case without want stays as it is.
	tests := []struct{ text, want string }{
		{"It does not fix #12.", "It does not fix issue #12."},
		{"CLOSES: #1, resolved #2", "CLOSES: issue #1, resolved issue #2"},
		{"fixes#3", "fixes issue #3"},
		{"**Fixed** acme/app#4", "**Fixed** issue acme/app#4"},
		{"_close_\nGH-5", "_close_\nissue GH-5"},
		{"resolves https://example.com/a/b/issues/6", "resolves issue https://example.com/a/b/issues/6"},
		{"fixes [#7](/7)", "fixes issue [#7](/7)"},
		{"`fix #8`", "`fix issue #8`"},
		{text: "see #9, the prefix #10 and fixture/app#11"},
		{text: "fix: the list, and Fixes # (issue)"},
		{text: "fixes issue #12"},
	}
	for _, tt := range tests {
		if tt.want == "" {
			tt.want = tt.text
		}
		if message, page := Message(tt.text), Markdown(tt.text); message != tt.want || page != tt.want {
			t.Errorf("%q became %q and %q, want %q", tt.text, message, page, tt.want)
		}
	}
}

func TestNobodyIsNotified(t *testing.T) {
	// Each ' stands for a backtick, and braces for what sets a mention as code.
	tests := []struct{ text, message, page string }{
		{"@Override and (@acme/core), @a @b", "{@Override} and ({@acme/core}), {@a} {@b}", "same"},
		{`é \@a`, "é {@a}", "same"},
		{"'@Override' and 'a | @b'", "'@Override' and 'a | @b'", "same"},
		{"me@example.com, https://example.com/@a, @@ -1 @@", "me@example.com, https://example.com/@a, @@ -1 @@", "same"},
		{"~~~\n@Test\n~~~", "~~~\n{@Test}\n~~~", "~~~\n@Test\n~~~"},
		{"<!-- ask @a -->", "<!-- ask {@a} -->", "<!-- ask @a -->"},
		{"<summary>@a</summary>", "<summary>{@a}</summary>", "same"},
	}
	for _, tt := range tests {
		text := strings.ReplaceAll(tt.text, "'", "`")
		if tt.page == "same" {
			tt.page = tt.message
		}
		if got, want := Message(text), strings.NewReplacer("'", "`", "{", "`", "}", "`").Replace(tt.message); got != want {
			t.Errorf("Message(%q) = %q, want %q", text, got, want)
		}
		want := strings.NewReplacer("'", "`", "{", "<code>", "}", "</code>").Replace(tt.page)
		if got := Markdown(text); got != want {
			t.Errorf("Markdown(%q) = %q, want %q", text, got, want)
		}
	}
}
