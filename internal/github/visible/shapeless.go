package visible

import (
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/text"
)

func isShapeless(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Plain returns s without the characters that have no shape. Scripts and emoji need a selector and a joiner after
// some of their characters, so one of each stays there. A longer run could spell a text.
func Plain(s string) string {
	const asEmoji, asText, keycap = '\ufe0f', '\ufe0e', "\u20e3"
	var plain strings.Builder
	var maySelect, mayJoin bool
	for at, r := range s {
		switch {
		case !isShapeless(r):
			maySelect, mayJoin = r >= utf8.RuneSelf, r >= utf8.RuneSelf
		case (r == asEmoji || r == asText) && (maySelect || strings.HasPrefix(s[at+utf8.RuneLen(r):], keycap)):
			maySelect = false
		case unicode.Is(unicode.Join_Control, r) && mayJoin:
			maySelect, mayJoin = false, false
		default:
			continue
		}
		plain.WriteRune(r)
	}
	return plain.String()
}

// shapelessEntities returns the references in the prose, such as &#8203;, to characters that have no shape.
func shapelessEntities(prose []byte) []text.Segment {
	entities := groups(`(&#?\w+;)`, prose, text.NewSegment(0, len(prose)))
	return slices.DeleteFunc(entities, func(entity text.Segment) bool {
		return !strings.ContainsFunc(html.UnescapeString(string(entity.Value(prose))), isShapeless)
	})
}
