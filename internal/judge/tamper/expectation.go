package tamper

import (
	"path"
	"slices"
	"strings"
)

// isExpectation reports whether the file holds output that a test compares with, going by its name.
func isExpectation(file string) bool {
	dirs, base := strings.Split(strings.ToLower(path.Dir(file)), "/"), strings.ToLower(path.Base(file))
	anyOf := func(words []string, names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return oneOf(word, names...) })
	}
	split := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("._-/", r) })
	}
	extensions, folders := strings.Split(base, ".")[1:], split(strings.Join(dirs, "/"))
	inTests := anyOf(folders, "test", "tests", "testdata", "testing", "spec", "fixtures", "e2e")
	isData := !anyOf(extensions, sourceExtensions...) && (inTests || !hasSuffix(base, ".md", ".rst"))
	switch {
	case foreign(file), hasPrefix(base, "readme", ".git"):
		return false
	case hasSuffix(base, ".snap", ".snapshot", ".ambr", ".golden", ".expected", ".approved"),
		anyOf(dirs, "__snapshots__", "__image_snapshots__", "__file_snapshots__", "_snaps", ".snapshots"):
		return true
	case !isData:
		// Compilers and code generators expect code, but a test's own file may have any name.
		inData := anyOf(dirs, "testdata", "fixtures", "__fixtures__", "expected", "golden", "snapshots")
		return inTests && inData && (anyOf(split(base), "expected", "golden", "output") ||
			anyOf(dirs, "expected", "golden") || hasPrefix(base, "snap_"))
	case anyOf(extensions, "snap", "approved", "verified"), anyOf(split(base), "expected", "golden"),
		anyOf(dirs, "expected", "golden", "goldens"), hasSuffix(path.Dir(file), "-snapshots"):
		return true
	}
	return inTests && (anyOf(split(base), "out", "output", "stdout", "stderr", "want", "baseline", "snapshot") ||
		anyOf(folders, "snapshots", "snapshot", "baselines", "expected", "golden", "approvals"))
}

// findRegenerated adds the files of expected output that no longer hold all that they did.
// New files and new entries come with new tests, and an entry that is now in another file has only moved.
func findRegenerated(files []File, regenerated *tallies) {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !isExpectation(f.Path) })
	lost := make([][]mark, len(files))
	arrived := map[uint64]int{}
	for i, f := range files {
		old, now := expectedEntries(f.Before), expectedEntries(f.After)
		lost[i] = without(old, now)
		// A file that has taken on what another held, in place of its own content, is no home for it.
		if len(lost[i]) == 0 {
			for _, m := range without(now, old) {
				arrived[m.key]++
			}
		}
	}
	for i, f := range files {
		for _, m := range take(lost[i], arrived) {
			what := path.Base(f.Path)
			if m.text != "" {
				what = "`" + oneLine(m.text, 80) + "`"
			}
			regenerated.add("", f.Path, what)
		}
	}
}

// expectedEntries splits a file of Jest, Vitest, Syrupy or go-snaps into its snapshots, each with its title as
// the text. Any other file is one entry without a title.
func expectedEntries(content []byte) (entries []mark) {
	if content == nil {
		return nil
	}
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	if strings.HasPrefix(text, "---\nsource: ") { // Insta's header only says where the test is
		_, text, _ = strings.Cut(text, "\n---\n")
	}
	var titles []string
	var bodies [][]byte
	for line := range strings.Lines(text) {
		if hasPrefix(line, "exports[`", "# name: ") || hasPrefix(line, "[Test") && hasSuffix(line, "]\n") {
			title, rest, _ := strings.Cut(strings.TrimPrefix(line, "exports[`"), "`] =")
			titles, bodies = append(titles, title), append(bodies, []byte(rest))
		} else if len(bodies) > 0 {
			bodies[len(bodies)-1] = append(bodies[len(bodies)-1], line...)
		}
	}
	if len(titles) == 0 {
		return []mark{{key: hash(text)}}
	}
	for i, title := range titles {
		entries = append(entries, mark{hash(strings.TrimSpace(string(bodies[i]))), title})
	}
	return entries
}

// inlineSnapshot returns the tokens that hold the expected output of the call at i, which a tool rewrites in place.
func (s *source) inlineSnapshot(i int) (from, to int, ok bool) {
	switch {
	case s.lang == javascript && hasSuffix(s.at(i), "InlineSnapshot") && s.at(i+1) == "(",
		s.lang == python && s.is(i, "snapshot", "(") && !oneOf(s.at(i-1), ".", "def"):
		return i + 2, s.token(i + 1).closer, true
	case s.lang == rust && s.is(i, "expect", "!", "["), s.lang == rust && s.is(i, "str", "!", "["):
		return i + 3, s.token(i + 2).closer, true
	case s.lang == rust && s.is(i, ",", "@") && s.token(i+2).quoted:
		return i + 2, i + 3, true
	}
	return 0, 0, false
}

// setSnapshotsAside keeps inline snapshots out of the keys of the assertions that hold them,
// so that a regenerated one is not also a changed assertion.
func (s *source) setSnapshotsAside() {
	for i := 0; i < len(s.tokens); i++ {
		from, to, ok := s.inlineSnapshot(i)
		if !ok {
			continue
		}
		var words []string
		for j := from; j < to; j++ {
			words = append(words, strings.Fields(s.normal(j))...)
			s.tokens[j].expected = true
		}
		s.snapshots[i] = note(strings.Trim(strings.Join(words, " "), `" ,`))
		i = max(i, to-1)
	}
}
