// Package quiet rewords a text so that GitHub closes no issue and notifies nobody on account of it.
//
// GitHub does not read the sentence around a keyword: "does not fix #12" closes that issue, and "@Override" is a user.
// The result reads the same, still links the issue, and has no character without a shape.
package quiet

import (
	"regexp"
	"strings"

	"agent-team/internal/github/visible"
)

const (
	keyword   = `(?:^|[^a-z0-9])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)`
	gap       = `[\s:*_~]`
	reference = `[\[<]?(?:\\?#\d|gh-\d|[\w.-]+/[\w.-]+#\d|https?://\S+/(?:issues|pull)/\d)`

	// The first group of a mention is what stands before it, and the second is the user or the team.
	mention = `(^|[^A-Za-z0-9\\])\\?(@[A-Za-z0-9][\w-]*(?:/[\w-]+)?)`
	address = `https?://[^\s<>]+`
)

// Message is for a commit's message, in which GitHub takes only a span on one line for code.
func Message(text string) string {
	text = withoutClosing(text)
	return wrapMentions(text, blank(text, "`[^`\n]+`|"+address), "`", "`")
}

// Markdown is for a description or a comment. It sets a mention in a tag, as backticks could pair with others.
func Markdown(text string) string {
	text = withoutClosing(text)
	return wrapMentions(text, blank(visible.WithoutCode(text), `(?s)<!--.*?-->|`+address), "<code>", "</code>")
}

// withoutClosing puts a word between each keyword and its issue. It does so in code too, because a squash can make
// a description into a commit's message.
func withoutClosing(text string) string {
	text = regexp.MustCompile(`(?i)(`+keyword+`)(#\d)`).ReplaceAllString(text, "$1 $2")
	return regexp.MustCompile(`(?i)(`+keyword+gap+`+)(`+reference+`)`).ReplaceAllString(text, "${1}issue $2")
}

// blank puts spaces in place of each match, so that every other byte keeps its place.
func blank(text, pattern string) string {
	spaces := func(match string) string { return strings.Repeat(" ", len(match)) }
	return regexp.MustCompile(pattern).ReplaceAllStringFunc(text, spaces)
}

// wrapMentions wraps in text each mention that prose has. prose is text with blanks where GitHub sees no mention.
func wrapMentions(text, prose, before, after string) string {
	var wrapped strings.Builder
	done := 0
	for _, at := range regexp.MustCompile(mention).FindAllStringSubmatchIndex(prose, -1) {
		wrapped.WriteString(text[done:at[3]] + before + text[at[4]:at[5]] + after)
		done = at[5]
	}
	return wrapped.String() + text[done:]
}
