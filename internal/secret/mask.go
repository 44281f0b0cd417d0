package secret

import (
	"encoding/json"
	"strings"
)

// Mask returns the text with each secret's name in place of its value. It has as many lines as before.
func (k *Known) Mask(text string) string {
	found := k.find(text)
	if len(found) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, m := range found {
		if m.start >= done {
			masked.WriteString(text[done:m.start] + m.mask)
			done = m.start
		}
		if m.end > done {
			masked.WriteString(strings.Repeat("\n", strings.Count(text[done:m.end], "\n")))
			done = m.end
		}
	}
	return masked.String() + text[done:]
}

// MaskJSON masks each string of valid JSON.
func (k *Known) MaskJSON(encoded string) string {
	var masked strings.Builder
	for {
		start := strings.IndexByte(encoded, '"')
		if start < 0 {
			return masked.String() + encoded
		}
		end := start + 1
		for ; encoded[end] != '"'; end++ {
			if encoded[end] == '\\' {
				end++
			}
		}
		masked.WriteString(encoded[:start] + k.maskLiteral(encoded[start:end+1]))
		encoded = encoded[end+1:]
	}
}

func (k *Known) maskLiteral(literal string) string {
	text := literal[1 : len(literal)-1]
	if strings.Contains(text, `\`) {
		_ = json.Unmarshal([]byte(literal), &text) // it is valid
	}
	masked := k.Mask(text)
	if masked == text {
		return literal
	}
	encoded, _ := json.Marshal(masked) // a string always can be
	return string(encoded)
}
