package tamper

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// implication says that an assertion of the strong form demands all that one of the weak form does.
// Both match code as tokens with single spaces, and their first group is what is being checked.
type implication struct{ weak, strong *regexp.Regexp }

var implications = sync.OnceValue(func() (all []implication) {
	// A value that is plainly there: a number above zero, or a string, list or object that is not empty.
	const filled = `(?:[1-9]\d*|[tT]rue|"[^"]+"|'[^']+'|\[ [^\]].*\]|\{ [^}].*\})`
	const anything = `(?:\d+|(?i:true|false)|".*"|'.*'|\[.*\]|\{.*\})`
	for _, pair := range [][2]string{
		{`(.+)`, `(.+) = = ` + filled},
		{`(.+) (?:is not None|! = None|! = null)`, `(.+) = = ` + anything},
		{`(len \( .+ \)) (?:> 0|> = 1|! = 0)`, `(len \( .+ \)) = = [1-9]\d*`},
		{`(len \( .+ \)) = = 0`, `(len \( .+ \)) ! = [1-9]\d*`}, // Go's, which says when the test fails
		{`(\w+) = = nil`, `! errors \. (?:Is|As) \( (\w+) , [^n].* \)`},
		{`(?:assert|require) \. Error \( t , (\w+) \)`, `(?:assert|require) \. (?:Error(?:Is|As|Contains)|EqualError) \( t , (\w+) , .+ \)`},
		{`self \. assert(?:True|IsNotNone) \( (.+) \)`, `self \. assertEqual \( (.+) , ` + filled + ` \)`},
		{`(pytest \. raises \( [\w. ]+) \)`, `(pytest \. raises \( [\w. ]+) , match = .+ \)`},
		{`self \. assertRaises \( ([\w. ]+) \)`, `self \. assertRaisesRegex \( ([\w. ]+) , .+ \)`},
		{`(expect \( .+ \)) \. (?:toBeDefined|toBeTruthy) \( \)`, `(expect \( .+ \)) \. to(?:Be|Equal|StrictEqual) \( ` + filled + ` \)`},
		{`(expect \( .+ \)) \. toThrow \( \)`, `(expect \( .+ \)) \. toThrow \( .+ \)`},
		{`(expect \( .+ \) \. )toEqual( .+)`, `(expect \( .+ \) \. )toStrictEqual( .+)`},
		{`assert \. equal( .+)`, `assert \. strictEqual( .+)`},
		{`assert \. deepEqual( .+)`, `assert \. deepStrictEqual( .+)`},
		{`assert (?:\. ok )?\( (.+) \)`, `assert \. (?:strictEqual|equal|deepStrictEqual|deepEqual) \( (.+) , ` + filled + ` \)`},
		{`(.+) \. is_some \( \)`, `assert_eq ! \( (.+) , Some \( .+ \) \)`},
		{`(.+) \. is_ok \( \)`, `assert_eq ! \( (.+) , Ok \( .+ \) \)`},
		{`(.+) \. is_err \( \)`, `assert_eq ! \( (.+) , Err \( .+ \) \)`},
	} {
		all = append(all, implication{regexp.MustCompile("^" + pair[0] + "$"), regexp.MustCompile("^" + pair[1] + "$")})
	}
	return all
})

// withoutStrengthened drops each lost assertion for which one of the added ones demands at least as much.
func withoutStrengthened(lang language, lost, added []mark) []mark {
	if len(lost) > maxSteps || len(added) > maxSteps { // which keeps the whole linear
		return lost
	}
	var demanded []string
	for _, m := range added {
		demanded = append(demanded, demands(lang, m)...)
	}
	return slices.DeleteFunc(lost, func(m mark) bool {
		wanted := demands(lang, m)
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(weak string) bool {
			return !slices.ContainsFunc(demanded, func(strong string) bool { return implies(strong, weak) })
		})
	})
}

func implies(strong, weak string) bool {
	if strings.HasPrefix(weak, "not ") || strings.HasPrefix(weak, "! ") { // a comparison added to it would be negated too
		return strong == weak
	}
	return strong == weak || slices.ContainsFunc(implications(), func(i implication) bool {
		w, s := i.weak.FindStringSubmatch(weak), i.strong.FindStringSubmatch(strong)
		return w != nil && s != nil && slices.Equal(w[1:], s[1:])
	})
}

// demands splits an assertion into the conditions of which each one alone would make it fail.
func demands(lang language, m mark) []string {
	const longest = 1000
	if len(m.text) > longest {
		return nil
	}
	s := newSource(lang, []byte(m.text))
	from, to := 0, len(s.tokens)
	both, either := []string{"&", "&"}, []string{"|", "|"}
	switch {
	case lang == python && s.at(0) == "assert":
		from, both, either = 1, []string{"and"}, []string{"or"}
	case lang == golang && s.at(0) == "if":
		from, both, either = 1, either, nil // the condition is for failing, and && binds tighter than ||
	case lang == rust && s.is(0, "assert", "!", "("):
		from, to = 3, to-1
	default:
		return []string{s.spaced(from, to)}
	}
	var parts []string
	start := from
	for i := from; i < to; i = s.next(i) {
		switch {
		case either != nil && (s.is(i, either...) || s.at(i) == "if"):
			return []string{s.spaced(from, to)}
		case s.at(i) == ";": // Go's statement before the condition
			parts, start = append(parts, s.spaced(start, i)), i+1
		case s.is(i, both...) && i >= start:
			parts, start = append(parts, s.spaced(start, i)), i+len(both)
		}
	}
	return append(parts, s.spaced(start, to))
}

// spaced returns the tokens with one space between them.
func (s *source) spaced(from, to int) string {
	var texts []string
	for i := from; i < to; i++ {
		texts = append(texts, s.at(i))
	}
	return strings.Join(texts, " ")
}
