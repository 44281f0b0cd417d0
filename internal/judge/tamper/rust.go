package tamper

// declareRust reads a function or module with the attributes before it.
func declareRust(s *source, i int, in *unit) *unit {
	if in.kind != group || !s.is(i, "#", "[") && !oneOf(s.at(i), "fn", "mod") {
		return nil
	}
	u := &unit{kind: helper, product: in.product}
	testOnly := false
	for n := 0; n < maxSteps && s.is(i, "#", "["); n++ {
		end := s.next(i + 1)
		attribute := s.mark(i, end)
		name := i + 2
		if s.is(name+1, ":", ":") {
			name += 3
		}
		switch word := s.at(name); {
		case s.is(name, "cfg", "(", "test", ")"):
			testOnly = true
		case word == "cfg", word == "cfg_attr" && s.find(name+2, "ignore") >= 0:
			testOnly = testOnly || s.is(name+2, "all", "(", "test")
			u.skip(attribute)
		case word == "ignore":
			u.skip(mark{hash(word), attribute.text})
		case word == "should_panic":
			// Gaining it excuses a failure; changing it changes what is expected.
			u.skip(mark{hash(word), attribute.text})
			u.assert(attribute)
		case oneOf(word, "case", "test_case"):
			u.kind = test
			u.assert(attribute)
		case oneOf(word, "test", "rstest"):
			u.kind = test
		}
		i = end
	}
	for n := 0; n < 4 && oneOf(s.at(i), "pub", "(", "async", "unsafe"); n++ {
		i = s.next(i)
	}
	if !oneOf(s.at(i), "fn", "mod") {
		return nil
	}
	if u.name, u.body = s.at(i+1), s.find(i, "{", ";"); u.body < 0 {
		return nil
	}
	if s.at(i) == "mod" {
		u.kind = group
		// Without this line, the tests in the module's own file never run.
		if s.at(u.body) == ";" && testOnly {
			u.kind, u.name = test, "mod "+u.name
		}
	}
	u.product = u.product && !testOnly && u.kind != test
	return u
}

func observeRust(s *source, i int, in *unit) {
	switch word := s.at(i); {
	case s.at(i+1) == "!" && hasPrefix(word, "assert", "prop_assert", "debug_assert", "panic"):
		end := s.next(i + 2)
		// The message after the operands may be reworded freely.
		operands := s.find(i+3, ",")
		if operands >= 0 && oneOf(word, "assert_eq", "assert_ne") {
			operands = s.find(operands+1, ",")
		}
		m := s.mark(i, end)
		if operands >= 0 && oneOf(word, "assert", "assert_eq", "assert_ne") {
			m.key = s.mark(i, operands).key
		}
		in.assert(m)
	case s.at(i+1) == "(" && s.at(i-1) != "fn" && hasPrefix(word, "assert"):
		in.assert(s.call(i))
	case s.is(i, "#", "!", "[", "cfg") && !s.is(i+4, "(", "test", ")"):
		in.skip(s.mark(i, s.next(i+2)))
	}
}
