package tamper

import "strings"

func declarePython(s *source, i int, in *unit) *unit {
	if !s.token(i).first || in.kind != group || s.token(i).parent != in.body {
		return nil
	}
	// A named mark skips only the tests that have it.
	if s.is(i+1, "=", "pytest", ".", "mark") && s.at(i) != "pytestmark" {
		return &unit{kind: helper, name: s.at(i), body: i, end: s.statementEnd(i)}
	}
	for n := 0; n < maxSteps && s.at(i) == "@"; n++ {
		i = s.statementEnd(i)
	}
	if s.at(i) == "async" {
		i++
	}
	if !oneOf(s.at(i), "def", "class") {
		return nil
	}
	colon := s.find(i, ":")
	if colon < 0 {
		return nil
	}
	u := &unit{kind: helper, name: s.at(i + 1), body: colon + 1}
	if s.at(u.body) != "{" {
		u.body, u.end = colon, s.statementEnd(colon)
	}
	switch {
	case s.at(i) == "class":
		u.kind = group
		u.hidden = !hasPrefix(u.name, "Test") && !strings.Contains(oneLine(s.mark(i+2, colon).text, 200), "Test")
	case hasPrefix(u.name, "test"):
		u.kind = test
	}
	return u
}

func observePython(s *source, i int, in *unit) {
	word := s.at(i)
	switch {
	case word == "assert":
		in.assert(s.mark(i, s.statementEnd(i)))
	case s.at(i+1) == "(" && s.at(i-1) != "def" && (hasPrefix(word, "assert") ||
		oneOf(word, "raises", "warns", "fail") && oneOf(s.at(i-2), "pytest", "self")):
		in.assert(s.call(i))
	case oneOf(word, "skip", "skipif", "skipIf", "skipUnless", "skipTest", "SkipTest",
		"xfail", "expectedFailure", "importorskip"):
		qualified := s.at(i-1) == "." && oneOf(s.at(i-2), "pytest", "mark", "unittest", "self")
		if !oneOf(s.at(i-1), "@", "raise") && !qualified {
			return
		}
		m := s.skipCall(i)
		if oneOf(word, "skipif", "skipIf", "skipUnless") {
			m.key += s.mark(i+2, s.statementEnd(i+2)).key
		}
		// What setUp skips, it skips for its whole class.
		if in.kind == helper && hasPrefix(in.name, "setUp", "setup_") {
			in = in.parent
		}
		in.skip(m)
	case s.is(i, "__test__", "=", "False"):
		in.skip(s.mark(i, i+3))
	case s.is(i, "parametrize", "("):
		if comma := s.find(i+2, ","); comma >= 0 && oneOf(s.at(comma+1), "[", "(") {
			observeRows(s, comma+1, in)
		}
	case oneOf(word, "exit", "_exit") && (s.is(i+1, "(", "0", ")") || s.is(i+1, "(", ")")) && s.token(i).parent < 0:
		if end := s.callEnd(i); s.at(end) != "" {
			in.takeovers = append(in.takeovers, s.call(i))
		}
	}
}

// activeStatements returns the top-level statements of a conftest.py that act
// on tests which did not ask for them. Imports, plain functions and fixtures
// are left out: honest tests add those all the time.
func activeStatements(content []byte) []byte {
	s := newSource(python, content)
	var active []byte
	for start := 0; start < len(s.tokens); {
		head, end := start, start
		for decorated := true; decorated; {
			head, decorated = end, s.at(end) == "@"
			for end = s.next(end); !s.token(end).first; {
				end = s.next(end)
			}
		}
		if s.at(head) == "async" {
			head++
		}
		code := s.text[s.token(start).offset:s.token(end).offset]
		passive := oneOf(s.at(head), "import", "from", "class") || s.token(head).quoted ||
			s.is(head, "sys", ".", "path") ||
			s.at(head) == "def" && !hasPrefix(s.at(head+1), "pytest_") && !strings.Contains(code, "autouse") ||
			s.at(head+1) == "=" && !hasPrefix(s.at(head), "collect_ignore", "pytest")
		if !passive {
			active = append(active, code...)
		}
		start = end
	}
	return active
}
