package verdict

import (
	"slices"
	"strings"
	"unicode"

	"agent-team/internal/lazy"
)

// quoteWidth is how much of a reply an error repeats.
const quoteWidth = 100

// pattern declares a regular expression that ignores case.
func pattern(expr string) *lazy.Pattern { return lazy.Regexp("(?i)" + expr) }

// markup matches emphasis, code ticks and blanks in a pattern.
const markup = "[*_`\\s]*"

// wordSet is a short list of lower-case words.
type wordSet []string

func setOf(list string) wordSet { return strings.Fields(list) }

func (s wordSet) has(word string) bool { return slices.Contains(s, word) }

func (s wordSet) hasAny(words []string) bool { return slices.ContainsFunc(words, s.has) }

func (s wordSet) hasAll(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !s.has(word) })
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// words returns the words of s in lower case.
func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !inWord(r) })
}

func emoji(r rune) bool {
	return r > unicode.MaxASCII &&
		unicode.In(r, unicode.So, unicode.Sk, unicode.Cf, unicode.Me, unicode.Variation_Selector)
}

// bare returns s without emphasis, code ticks and emoji, and with single spaces.
func bare(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case r == '*' || r == '`':
			return -1
		case r == '_' || emoji(r):
			return ' '
		case r == '：':
			return ':'
		}
		return r
	}, s)), " ")
}

// afterLabel returns the text that follows a label, without the punctuation and the emphasis that belong to the label.
func afterLabel(s string) string {
	for {
		s = strings.TrimLeft(s, " \t:：,;—–")
		lead, rest, _ := strings.Cut(s, " ")
		decoration := func(r rune) bool { return emoji(r) || strings.ContainsRune("*_`-.:", r) }
		if lead == "" || strings.TrimFunc(lead, decoration) != "" {
			break
		}
		s = rest
	}
	if strings.Count(s, "**") == 1 {
		s = strings.TrimSuffix(s, "**")
	}
	return strings.TrimSpace(s)
}

// head returns at most n bytes of s, to bound the work that one line can cause.
func head(s string, n int) string { return s[:min(n, len(s))] }
