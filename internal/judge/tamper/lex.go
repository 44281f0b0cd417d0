package tamper

import "strings"

// token is a word, a string literal with its quotes, or one byte of punctuation.
type token struct {
	text     string
	offset   int
	first    bool // nothing but comments precedes it on its line
	quoted   bool
	expected bool // it is part of an inline snapshot
	parent   int  // the bracket that encloses it, or -1
	closer   int  // of an opening bracket, what closes it; else the token itself
}

// lex drops white space and comments. Where indentation shows the blocks, it
// adds braces around them, so that later steps know one kind of block.
func lex(lang language, text string) []token {
	var tokens []token
	indents := []int{0}
	first, lineStart, depth := true, 0, 0
	for i := 0; i < len(text); {
		if n := blank(lang, text, i); n > 0 {
			if text[i] == '\n' {
				first, lineStart = true, i+1
			}
			i += n
			continue
		}
		if first && depth == 0 && (lang == python || lang == ruby) {
			for i-lineStart < indents[len(indents)-1] {
				indents = indents[:len(indents)-1]
				tokens = append(tokens, token{text: "}", offset: i, first: true})
			}
			if i-lineStart > indents[len(indents)-1] {
				indents = append(indents, i-lineStart)
				tokens = append(tokens, token{text: "{", offset: i})
			}
		}
		previous := ""
		if len(tokens) > 0 {
			previous = tokens[len(tokens)-1].text
		}
		n := literal(lang, text, i, previous)
		quoted := n > 0
		for !quoted && i+n < len(text) && wordByte(text[i+n]) {
			n++
		}
		n = max(n, 1)
		tokens = append(tokens, token{text: text[i : i+n], offset: i, first: first, quoted: quoted})
		switch text[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
		i, first = i+n, false
	}
	for range indents[1:] {
		tokens = append(tokens, token{text: "}", offset: len(text), first: true})
	}
	return tokens
}

func wordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// blank returns the length of the white space or comment at i.
func blank(lang language, text string, i int) int {
	rest := text[i:]
	slashes := lang == golang || lang == javascript || lang == rust || lang == java
	switch {
	case rest[0] <= ' ':
		return 1
	case strings.HasPrefix(rest, "\\\n"):
		return 2
	case slashes && strings.HasPrefix(rest, "/*"):
		return through(rest, 2, "*/")
	case lang == ruby && strings.HasPrefix(rest, "=begin"):
		return through(rest, 1, "\n=end")
	case slashes && strings.HasPrefix(rest, "//"),
		!slashes && rest[0] == '#' && (lang == python || i == 0 || text[i-1] <= ' '):
		if n := strings.IndexByte(rest, '\n'); n >= 0 {
			return n
		}
		return len(rest)
	}
	return 0
}

// through returns the length of text up to and including the first end after from.
func through(text string, from int, end string) int {
	if n := strings.Index(text[from:], end); n >= 0 {
		return from + n + len(end)
	}
	return len(text)
}

// literal returns the length of the string, character or pattern at i, or 0.
func literal(lang language, text string, i int, previous string) int {
	rest := text[i:]
	switch c := rest[0]; {
	case lang == rust && (c == 'r' || strings.HasPrefix(rest, "br")):
		marks := rest[strings.IndexByte(rest, 'r')+1:]
		body := strings.TrimLeft(marks, "#")
		if n := len(marks) - len(body); n < 256 && strings.HasPrefix(body, `"`) {
			return through(rest, len(rest)-len(body)+1, `"`+marks[:n])
		}
	case c == '/' && lang == javascript && oneOf(previous, "(", ",", "=", ":", "[", "!", "&", "|", "?", "return"):
		return escaped(rest, "/", false)
	case c == '`' && lang == golang:
		return through(rest, 1, "`")
	case c == '`' && lang == javascript:
		return escaped(rest, "`", true)
	case c == '\'' && lang == rust && len(rest) > 2 && wordByte(rest[1]) && rest[1] < 0x80 && rest[2] != '\'':
		return 0 // a lifetime
	case c == '\'' && lang == javascript && i > 0 && wordByte(text[i-1]):
		return 0 // an apostrophe in JSX text
	case (lang == python || lang == java) && hasPrefix(rest, `"""`, "'''"):
		return escaped(rest, rest[:3], true)
	case c == '"', c == '\'':
		return escaped(rest, rest[:1], lang == rust && c == '"')
	}
	return 0
}

// escaped measures a literal with backslash escapes. One that may not span
// lines ends with its line, so that a misread quote spoils no more than that.
func escaped(text, quote string, multiline bool) int {
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '\n' && !multiline:
			return i
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return len(text)
}
