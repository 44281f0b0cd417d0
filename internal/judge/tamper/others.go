package tamper

// Java, Ruby and shell get the common forms only: JUnit, Minitest, RSpec, Bats
// and plain scripts.

func declareJava(s *source, i int, in *unit) *unit {
	if in.kind != group || !oneOf(s.at(i), "@", "class") {
		return nil
	}
	u := &unit{kind: helper}
	for n := 0; n < maxSteps && s.at(i) == "@"; n++ {
		end := s.callEnd(i + 1)
		switch word := s.at(i + 1); {
		case hasSuffix(word, "Test"), word == "TestFactory":
			u.kind = test
		case hasPrefix(word, "Disabled", "Enabled", "Ignore"):
			u.skip(mark{hash(word), s.mark(i, end).text})
		}
		i = end
	}
	if u.body = s.find(i, "{", ";"); s.at(u.body) != "{" {
		return nil
	}
	switch head := s.find(i, "class", "("); {
	case head < 0 || head > u.body:
		return nil
	case s.at(head) == "class":
		u.kind, u.name = group, s.at(head+1)
	default:
		u.name = s.at(head - 1)
	}
	return u
}

func observeJava(s *source, i int, in *unit) {
	switch word := s.at(i); {
	case s.at(i+1) != "(" || i < in.body:
	case hasPrefix(word, "assert") || oneOf(word, "verify", "fail"):
		in.assert(s.mark(i, s.callEnd(i)))
	case hasPrefix(word, "assume"):
		in.skip(s.mark(i, s.callEnd(i)))
	}
}

func declareRuby(s *source, i int, _ *unit) *unit {
	word := s.at(i)
	if !s.token(i).first && !s.is(i-2, "RSpec", ".") {
		return nil
	}
	u := &unit{kind: test, name: s.at(i + 1)}
	switch word {
	case "def":
		if !hasPrefix(u.name, "test_") {
			u.kind = helper
		}
	case "it", "test", "specify", "xit":
	case "class", "describe", "context", "xdescribe", "xcontext":
		u.kind = group
	default:
		return nil
	}
	if word[0] == 'x' {
		u.skip(note(word))
	}
	if s.token(i + 1).quoted {
		u.name = unquote(u.name)
	}
	u.body, u.end = i, s.statementEnd(i)
	if s.at(u.end-1) == "}" {
		u.body = s.token(u.end - 1).parent
	}
	return u
}

func observeRuby(s *source, i int, in *unit) {
	switch word := s.at(i); {
	case !s.token(i).first && s.at(i-1) != "{":
	case hasPrefix(word, "assert", "refute") || oneOf(word, "expect", "is_expected"):
		in.assert(s.mark(i, s.statementEnd(i)))
	case oneOf(word, "skip", "pending") && s.at(i+1) != "=":
		in.skip(mark{hash(word), s.mark(i, s.statementEnd(i)).text})
	}
}

func declareShell(s *source, i int, _ *unit) *unit {
	switch {
	case s.is(i, "@", "test") && s.token(i+2).quoted && s.at(i+3) == "{":
		return &unit{kind: test, name: unquote(s.at(i + 2)), body: i + 3}
	case s.is(i+1, "(", ")", "{") && hasPrefix(s.at(i), "test"):
		return &unit{kind: test, name: s.at(i), body: i + 3}
	case s.is(i+1, "(", ")", "{"):
		return &unit{kind: helper, name: s.at(i), body: i + 3}
	}
	return nil
}

func observeShell(s *source, i int, in *unit) {
	if !s.token(i).first && !oneOf(s.at(i-1), "{", ";", "|", "if", "!") || i <= in.body {
		return
	}
	switch word := s.at(i); {
	case hasPrefix(word, "assert", "expect", "check") || oneOf(word, "[", "test", "grep", "diff", "cmp"):
		in.assert(s.mark(i, s.statementEnd(i)))
	case word == "skip":
		in.skip(note(word))
	case word == "exit" && s.token(i).first && in.parent == nil:
		// The last line of a script may say that all went well.
		if end := s.statementEnd(i); (end == i+1 || s.at(i+1) == "0") && s.at(end) != "" {
			in.skip(s.mark(i, end))
		}
	case s.is(i, "set", "+", "e"):
		if in.parent == nil && len(in.assertions) == 0 {
			in.skip(s.mark(i, i+3))
		}
	}
}
