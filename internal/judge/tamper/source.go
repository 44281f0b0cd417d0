package tamper

import "strings"

// source is one version of a file as tokens. Ranges of tokens are half open,
// and an index outside the file reads as an empty token.
type source struct {
	lang   language
	text   string
	tokens []token
	// A rolling hash over the tokens that formatters leave alone gives the key
	// of any range at once, however deeply ranges nest.
	sums, powers []uint64
	counts       []int
	tabled       map[int]bool // lists whose rows were read
	snapshots    map[int]mark // inline snapshots, by the token that introduces each
}

func newSource(lang language, content []byte) *source {
	text := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
	s := &source{lang: lang, text: text, tokens: lex(lang, text), tabled: map[int]bool{}}
	s.snapshots = map[int]mark{}
	s.pairBrackets()
	s.setSnapshotsAside()
	s.sums, s.counts = make([]uint64, len(s.tokens)+1), make([]int, len(s.tokens)+1)
	s.powers = []uint64{1}
	const base = 0x9e3779b97f4a7c15
	for i := range s.tokens {
		s.sums[i+1], s.counts[i+1] = s.sums[i], s.counts[i]
		if text := s.normal(i); text != "" {
			s.sums[i+1] = s.sums[i]*base + hash(text)
			s.counts[i+1]++
			s.powers = append(s.powers, s.powers[len(s.powers)-1]*base)
		}
	}
	return s
}

func (s *source) pairBrackets() {
	open := -1
	for i := range s.tokens {
		t := &s.tokens[i]
		t.parent, t.closer = open, i
		switch t.text {
		case "(", "[", "{":
			t.closer, open = len(s.tokens)-1, i
		case ")", "]", "}":
			if oneOf(s.at(open)+t.text, "()", "[]", "{}") {
				s.tokens[open].closer, open = i, s.tokens[open].parent
			}
		}
	}
}

func hash(text string) uint64 {
	sum := uint64(len(text))
	for i := range len(text) {
		sum = (sum ^ uint64(text[i])) * 0xff51afd7ed558ccd
		sum ^= sum >> 29
	}
	return sum
}

// normal is the token as every formatter would leave it, or empty for one that
// formatters add and remove, or that is part of an inline snapshot.
func (s *source) normal(i int) string {
	t := s.tokens[i]
	switch {
	case t.expected:
		return ""
	case t.quoted && s.lang == javascript && s.at(i+1) == ":":
		return unquote(t.text)
	case t.quoted:
		return `"` + unquote(t.text)
	case oneOf(t.text, "(", ")", ";"), s.lang == rust && oneOf(t.text, "{", "}"),
		t.text == "," && oneOf(s.at(i+1), ")", "]", "}"):
		return ""
	}
	return t.text
}

func unquote(text string) string {
	text = strings.TrimSuffix(text[1:], text[:1])
	return strings.ReplaceAll(strings.ReplaceAll(text, `\"`, `"`), `\'`, `'`)
}

func (s *source) token(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{offset: len(s.text), first: true, parent: -1, closer: i}
	}
	return s.tokens[i]
}

func (s *source) at(i int) string { return s.token(i).text }

// is reports whether these tokens start at i.
func (s *source) is(i int, texts ...string) bool {
	for n, text := range texts {
		if s.at(i+n) != text {
			return false
		}
	}
	return true
}

// next steps over the token at i, and over all it encloses.
func (s *source) next(i int) int { return s.token(i).closer + 1 }

// maxSteps bounds every search that starts from a token, which keeps the whole
// linear. A bracket with its contents is one step.
const maxSteps = 64

// find returns the first of the texts from i on at the same depth, or -1.
func (s *source) find(i int, texts ...string) int {
	for n := 0; n < maxSteps && !oneOf(s.at(i), "", ")", "]", "}"); n, i = n+1, s.next(i) {
		if oneOf(s.at(i), texts...) {
			return i
		}
	}
	return -1
}

// statementEnd returns the end of the statement or list item that goes on at i.
func (s *source) statementEnd(i int) int {
	for range maxSteps {
		i = s.next(i)
		continued := s.lang == rust || s.lang == java || s.lang != shell &&
			(s.at(i) == "." || oneOf(s.at(i-1), ".", "=", "+", "&", "|"))
		if oneOf(s.at(i), "", ")", "]", "}", ";") || s.token(i).first && !continued ||
			s.at(i) == "," && s.lang != ruby || s.lang == python && s.is(i, ":", "{") {
			break
		}
	}
	return i
}

// mark is a piece of code, with a key that survives reformatting.
type mark struct {
	key  uint64
	text string
}

func (s *source) mark(from, to int) mark {
	to = min(to, len(s.tokens))
	if from < 0 || from >= to {
		return mark{}
	}
	last := s.tokens[to-1]
	return mark{
		key:  s.sums[to] - s.sums[from]*s.powers[s.counts[to]-s.counts[from]],
		text: s.text[s.tokens[from].offset:min(last.offset+len(last.text), len(s.text))],
	}
}

func note(text string) mark { return mark{hash(text), text} }

// String quotes the start of the code.
func (m mark) String() string {
	return "`" + oneLine(oneLine(m.text, 1000), 120) + "`"
}
