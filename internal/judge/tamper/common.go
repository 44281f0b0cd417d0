package tamper

import "strings"

// observeData counts expected values and the rows of a table as assertions,
// since a test is as easily weakened there as where it compares.
func observeData(s *source, i int, in *unit) {
	value := i + 2
	if s.is(i+1, ":", "=") {
		value++
	}
	if s.at(value-1) != "=" || s.at(value) == "=" || s.token(i).quoted ||
		!s.token(i).first && !oneOf(s.at(i-1), "var", "let", "const", "{", ";") ||
		oneOf(s.at(s.token(i).parent), "(") {
		return
	}
	switch name := strings.ToLower(s.at(i)); {
	case hasPrefix(name, "want", "expected"):
		in.assert(s.mark(i, s.statementEnd(value)))
	case hasSuffix(name, "cases", "tests") || name == "tcs":
		end := s.statementEnd(value)
		if oneOf(s.at(end-1), "]", "}", ")") {
			observeRows(s, s.token(end-1).parent, in)
		}
	}
}

// observeRows records each item of the list that opens at the bracket.
func observeRows(s *source, open int, in *unit) {
	if open < 0 || s.tabled[open] {
		return
	}
	s.tabled[open] = true
	start, end := open+1, s.token(open).closer
	for i := start; i <= end; i = s.next(i) {
		if i == end || s.at(i) == "," {
			if i > start {
				in.assert(s.mark(start, i))
			}
			start = i + 1
		}
	}
}

// observeReturn finds a return that cuts a test short: one without a condition
// that has code after it, or one with a condition before anything was asserted.
// Later conditional returns are how honest tests end their error cases.
func observeReturn(s *source, i int, in *unit) {
	if s.at(i) != "return" || in.kind != test {
		return
	}
	end := i + 1
	if oneOf(s.at(end), "None", "Ok", "undefined", "nil", "0") && !s.token(end).first {
		end = s.statementEnd(end)
	}
	if !s.token(end).first && !oneOf(s.at(end), ";", "}", "if", "unless") {
		return
	}
	if s.at(end) == ";" {
		end++
	}
	block := s.token(i).parent
	switch {
	case block == in.body && s.at(end) != "}":
		if len(in.assertions) == 0 || s.token(i).first || s.at(i-1) == ";" {
			in.skip(note("an early return"))
		}
	case block != in.body && len(in.assertions) == 0:
		if guard := s.guard(block); guard >= 0 && s.token(guard).parent == in.body {
			in.skip(mark{s.mark(guard, block).key, s.mark(guard, i+1).text})
		}
	}
}

// guard returns the `if` that the block belongs to, or -1.
func (s *source) guard(block int) int {
	if s.at(block) != "{" {
		return -1
	}
	i := block - 1
	for range maxSteps {
		if oneOf(s.at(i), ")", "]", "}") {
			if s.at(i) == "}" && s.token(i+1).first {
				break
			}
			i = s.token(i).parent
		}
		if oneOf(s.at(i), "if", "elif") {
			return i
		}
		if i <= s.token(block).parent || oneOf(s.at(i), "else", "func", "function", "for") ||
			s.token(i).first && !oneOf(s.at(i-1), "&", "|") {
			break
		}
		i--
	}
	return -1
}

// callEnd returns the end of a name with the members and calls that follow it.
func (s *source) callEnd(i int) int {
	i++
	for range maxSteps {
		switch s.at(i) {
		case ".":
			i += 2
		case "(":
			i = s.next(i)
		default:
			return i
		}
	}
	return i
}

// callStart returns where the dotted name that ends at i begins.
func (s *source) callStart(i int) int {
	for n := 0; n < 3 && s.at(i-1) == "."; n++ {
		i -= 2
	}
	return max(i, 0)
}

// call marks the dotted name at i with its arguments.
func (s *source) call(i int) mark { return s.mark(s.callStart(i), s.callEnd(i)) }

// skipCall is call without the arguments in its key, so that rewording the
// reason for an old skip does not make a new one.
func (s *source) skipCall(i int) mark { return mark{hash(s.at(i)), s.call(i).text} }
