package sanitize

import "strings"

// WithoutThinking returns a model's reply without the <think> blocks that some servers leave in it.
// A block counts only at the start of a line and outside a code fence, so that a reply can still speak of one.
func WithoutThinking(reply string) string {
	if !strings.Contains(reply, "think") {
		return reply
	}
	var kept strings.Builder
	thinking, fenced, opened := false, false, false
	for line := range strings.Lines(reply) {
		bare := strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		switch {
		case thinking:
		case strings.HasPrefix(bare, "```"):
			fenced = !fenced
		case fenced:
		case strings.HasPrefix(bare, "<think>"), strings.HasPrefix(bare, "<thinking>"):
			thinking, opened = true, true
		case bare == "</think>" && !opened: // the opening tag was part of the server's prompt
			kept.Reset()
			opened = true
			continue
		}
		if !thinking {
			kept.WriteString(line)
			continue
		}
		if _, rest, closed := strings.Cut(strings.ReplaceAll(line, "</thinking>", "</think>"), "</think>"); closed {
			thinking = false
			kept.WriteString(rest)
		}
	}
	return kept.String()
}
