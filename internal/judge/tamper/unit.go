package tamper

import (
	"bytes"
	"slices"
)

type unitKind int

const (
	group  unitKind = iota // a file, class, module or describe block
	test                   // what the runner collects
	helper                 // any other function in test code
)

// unit is a named part of a test file. Marks belong to the innermost one.
type unit struct {
	kind           unitKind
	path           string
	name, fullName string
	parent         *unit
	depth          int
	start, end     int // tokens, decorators included
	body           int // the bracket that opens its block
	bodyKey        uint64

	hidden  bool // a group whose tests the runner does not collect
	product bool // not test code, so its own assertions do not count

	calls      []string // the functions that a test calls
	assertions []mark
	snapshots  []mark // expected output that a tool writes into the test
	skips      []mark // these switch off the unit and all within it
	takeovers  []mark // these switch off other tests, even from a new unit
}

// reader knows the tests of one language.
type reader struct {
	// declare returns the unit that starts at token i, or nil.
	declare func(s *source, i int, in *unit) *unit
	// observe records the assertion or skip at token i, if there is one.
	observe func(s *source, i int, in *unit)
}

func readerOf(lang language) reader {
	return [...]reader{
		golang:     {declareGo, observeGo},
		python:     {declarePython, observePython},
		javascript: {declareJS, observeJS},
		rust:       {declareRust, observeRust},
		java:       {declareJava, observeJava},
		ruby:       {declareRuby, observeRuby},
		shell:      {declareShell, observeShell},
	}[lang]
}

const maxDepth = 12

// readUnits returns the units of a file in order, the file itself first.
func readUnits(path string, content []byte) []*unit {
	role, lang := roleOf(path), languageOf(path)
	if content == nil || role == ordinary || role == fixture || lang == unknown ||
		role == inlineTests && !bytes.Contains(content, []byte("test")) {
		return nil
	}
	s, r := newSource(lang, content), readerOf(lang)
	file := &unit{path: path, end: len(s.tokens), body: -1, hidden: role == support, product: role == inlineTests}
	if lang == golang {
		file.skips = goConstraints(s, path)
	}
	units, owners := []*unit{file}, make([]*unit, len(s.tokens))
	in := file
	for i := range s.tokens {
		for i >= in.end && in != file {
			in = in.parent
		}
		if i > in.body && in.depth < maxDepth {
			if u := r.declare(s, i, in); u != nil {
				in.adopt(s, u, i)
				units, in = append(units, u), u
			}
		}
		owners[i] = in
		if !in.product {
			r.observe(s, i, in)
			observeData(s, i, in)
			if m, ok := s.snapshots[i]; ok {
				in.snapshots = append(in.snapshots, m)
			}
			observeReturn(s, i, in)
		}
	}
	followCalls(s, units, owners)
	if lang == python {
		dropShadowed(units)
	}
	// A script without test functions is itself the test.
	if role == testFile && len(file.assertions) > 0 &&
		!slices.ContainsFunc(units, func(u *unit) bool { return u.kind == test }) {
		file.bodyKey = s.mark(0, len(s.tokens)).key
	}
	return slices.DeleteFunc(units, func(u *unit) bool { return u.product })
}

func (u *unit) adopt(s *source, child *unit, start int) {
	child.path, child.parent, child.depth, child.start = u.path, u, u.depth+1, start
	child.name = oneLine(child.name, 150)
	child.fullName = child.name
	if u.fullName != "" {
		child.fullName = u.fullName + "/" + child.name
	}
	if child.end == 0 {
		child.end = s.next(child.body)
	}
	child.bodyKey = s.mark(child.body, child.end).key
	child.hidden = child.hidden || u.hidden
	if child.hidden && child.kind == test {
		child.kind = helper
	}
}

func (u *unit) assert(m mark) { u.assertions = append(u.assertions, m) }
func (u *unit) skip(m mark)   { u.skips = append(u.skips, m) }

// skipped reports whether the unit or one around it has a skip.
func (u *unit) skipped() bool { return u != nil && (len(u.skips) > 0 || u.parent.skipped()) }

func (u *unit) isScript() bool { return u.parent == nil && u.bodyKey != 0 }

// followCalls records what each test calls, and counts the use of a helper that
// skips as a skip.
func followCalls(s *source, units, owners []*unit) {
	skipping := map[string]bool{}
	for _, u := range units {
		if u.kind == helper && len(u.skips) > 0 {
			skipping[u.name] = true
		}
	}
	for i, u := range owners {
		if u.kind == test && i > u.body && s.at(i+1) == "(" {
			u.calls = append(u.calls, s.at(i))
		}
		if u.kind == test && skipping[s.at(i)] {
			u.skip(s.mark(i, i+1))
		}
	}
}

// dropShadowed demotes a test that a later one of the same name replaces.
func dropShadowed(units []*unit) {
	later := map[string]bool{}
	for _, u := range slices.Backward(units) {
		if u.kind == test && later[u.fullName] {
			u.kind, u.assertions = helper, nil
		}
		later[u.fullName] = true
	}
}
