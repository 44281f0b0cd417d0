package tamper

// declareJS reads the calls that Jest, Vitest, Mocha and node:test share.
func declareJS(s *source, i int, in *unit) *unit {
	word := s.at(i)
	if word == "function" && in.kind == group && s.at(i+2) == "(" {
		if body := s.find(i, "{"); body >= 0 {
			return &unit{kind: helper, name: s.at(i + 1), body: body}
		}
	}
	if s.at(i-1) == "." && !oneOf(s.at(i-2), "t", "Deno") {
		return nil
	}
	u := &unit{kind: test}
	switch word {
	case "it", "test", "specify", "xit", "xtest", "fit":
	case "describe", "context", "suite", "xdescribe", "xcontext", "fdescribe":
		u.kind = group
	default:
		return nil
	}
	switch word[0] {
	case 'x':
		u.skip(note(word))
	case 'f':
		u.takeovers = append(u.takeovers, note(word))
	}
	open := readModifiers(s, i+1, u)
	if s.at(open) != "(" || s.at(open+2) != "," && !s.token(open+1).quoted {
		return nil
	}
	u.name, u.body, u.end = s.at(open+1), open+2, s.next(open)
	if s.token(open + 1).quoted {
		u.name = unquote(u.name)
	}
	callback := open + 3
	if s.at(callback) == "{" {
		if key := s.find(callback+1, "skip", "todo"); key >= 0 && s.at(key+2) != "false" {
			u.skip(s.mark(key, s.statementEnd(key)))
		}
		callback = s.next(callback)
	}
	if body := s.find(callback, "{"); body >= 0 && body < u.end {
		u.body = body
	}
	return u
}

// readModifiers reads a chain such as .skip.each([...]) and returns its end.
func readModifiers(s *source, i int, u *unit) int {
	for n := 0; n < maxSteps && s.at(i) == "."; n++ {
		start, word := i, s.at(i+1)
		i += 2
		switch word {
		case "each", "for":
			if s.is(i, "(", "[") {
				observeRows(s, i+1, u)
			}
			i = s.next(i)
		case "skipIf", "runIf":
			i = s.next(i)
			u.skip(s.mark(start, i))
		case "skip", "todo", "failing", "fails", "fixme":
			u.skip(s.mark(start, i))
		case "only":
			u.takeovers = append(u.takeovers, s.mark(start-1, i))
		case "concurrent", "sequential", "serial":
		case "describe":
			u.kind = group
		default:
			return -1
		}
	}
	return i
}

func observeJS(s *source, i int, in *unit) {
	word := s.at(i)
	member := s.at(i-1) == "."
	switch {
	case hasPrefix(word, "assert", "expect") && s.at(i-1) != "function" &&
		(s.at(i+1) == "(" || oneOf(word, "assert", "expect") && s.at(i+1) == "."):
		in.assert(s.call(i))
	case member && word == "should", member && s.at(i-2) == "t" && s.at(i+1) == "(" &&
		oneOf(word, "is", "not", "ok", "true", "false", "equal", "deepEqual", "throws", "throwsAsync"):
		in.assert(s.call(i))
	case member && oneOf(word, "skip", "todo") && oneOf(s.at(i-2), "this", "t", "ctx", "context") &&
		s.at(i+1) == "(" && i > in.body:
		in.skip(s.skipCall(i))
	case s.is(i, "process", ".", "exit", "(", "0", ")") && s.token(i).parent < 0 && s.at(i+7) != "":
		in.takeovers = append(in.takeovers, s.call(i))
	}
}
