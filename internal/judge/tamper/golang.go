package tamper

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

func declareGo(s *source, i int, in *unit) *unit {
	if s.is(i, ".", "Run", "(") && s.is(i+4, ",", "func") && in.kind == test {
		name := s.at(i + 3)
		if s.token(i + 3).quoted {
			name = unquote(name)
		}
		return &unit{kind: test, name: name, body: s.next(i + 6)}
	}
	if s.is(i, ".", "Run", "(") && s.at(i+4) == "." && s.is(i+6, ",", "func") && in.kind == test {
		return &unit{kind: test, name: s.at(i+3) + "." + s.at(i+5), body: s.next(i + 8)}
	}
	if s.at(i) != "func" || s.token(i).parent >= 0 || !s.token(i).first {
		return nil
	}
	name := i + 1
	method := s.at(name) == "("
	if method {
		name = s.next(name)
	}
	u := &unit{kind: helper, name: s.at(name), body: s.find(name, "{")}
	if u.body < 0 {
		return nil
	}
	if goTestName(u.name) {
		u.kind = test
	}
	if u.name == "TestMain" && !method && !runsTests(s, s.at(name+2), u.body) {
		u.takeovers = append(u.takeovers, note("a TestMain that never runs the tests"))
	}
	return u
}

func goTestName(name string) bool {
	for _, prefix := range []string{"Test", "Fuzz", "Example"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			r, _ := utf8.DecodeRuneInString(rest)
			return !unicode.IsLower(r) && name != "TestMain"
		}
	}
	return false
}

// runsTests reports whether a TestMain calls m.Run or hands m to a function.
func runsTests(s *source, m string, body int) bool {
	for i := body; i < s.next(body); i++ {
		if s.at(i) == m && (s.is(i+1, ".", "Run") || oneOf(s.at(i-1), "(", ",", "{")) {
			return true
		}
	}
	return false
}

func observeGo(s *source, i int, in *unit) {
	word := s.at(i)
	method := s.at(i-1) == "." && s.at(i+1) == "("
	tester := oneOf(s.at(i-2), "t", "tb", "b", "f") || s.is(i-4, "T", "(", ")")
	switch {
	case method && tester && oneOf(word, "Skip", "Skipf", "SkipNow"):
		m := s.skipCall(i)
		if guard := s.guard(s.token(i).parent); guard >= 0 {
			m.key = s.mark(guard, s.token(i).parent).key
		}
		in.skip(m)
	case method && tester && oneOf(word, "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"):
		// The condition is the assertion; the message may be reworded freely.
		if guard := s.guard(s.token(i).parent); guard >= 0 {
			in.assert(s.mark(guard, s.token(i).parent))
		} else {
			in.assert(mark{hash("fail"), s.call(i).text})
		}
	case method && oneOf(s.at(i-2), "assert", "require", "qt"),
		s.at(i+1) == "(" && i > in.body && hasPrefix(word, "assert", "Assert", "expect", "Expect"),
		s.is(i+1, "(", "t", ",") && hasPrefix(word, "check", "verify", "require", "want", "equal"):
		in.assert(s.call(i))
	case s.is(i, "os", ".", "Exit", "(", "0", ")") && oneOf(in.name, "TestMain", "init"):
		// Under a condition this is how a test binary stands in for a program.
		if s.token(i).parent == in.body {
			in.takeovers = append(in.takeovers, s.call(i))
		}
	case s.is(i, "]", "struct", "{") && s.at(s.next(i+2)) == "{":
		observeRows(s, s.next(i+2), in)
	}
}

// goConstraints returns what keeps the file out of some builds.
func goConstraints(s *source, file string) []mark {
	var marks []mark
	for line := range strings.Lines(s.text[:s.token(0).offset]) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "//go:build") {
			marks = append(marks, mark{hash(strings.Join(strings.Fields(line), "")), line})
		}
	}
	stem := strings.TrimSuffix(path.Base(file), "_test.go")
	if i := strings.LastIndexByte(stem, '_'); i >= 0 && oneOf(stem[i+1:],
		"aix", "android", "darwin", "dragonfly", "freebsd", "illumos", "ios", "js", "linux", "netbsd", "openbsd",
		"plan9", "solaris", "wasip1", "windows", "386", "amd64", "arm", "arm64", "loong64", "mips", "mips64",
		"ppc64", "ppc64le", "riscv64", "s390x", "wasm") {
		marks = append(marks, note(stem[i:]+"_test.go"))
	}
	return marks
}
