package results

import (
	"path"
	"slices"
	"strings"
)

var (
	tapEscapes = strings.NewReplacer(`\#`, "#", `\\`, `\`)
	nodeMarks  = map[string]Status{"✔": Passed, "✖": Failed, "﹣": Skipped, "⚠": Skipped}
	scriptExts = []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"}
)

// readNode reads node:test's TAP and spec reporters. Which one is the default depends on the version.
func readNode(lines []string) []*suite {
	var suites []*suite
	start := 0
	for i, line := range lines {
		if !hasPrefix(line, "# tests ", "ℹ tests ") {
			continue
		}
		n := map[string]int{}
		for _, line := range lines[i:min(i+8, len(lines))] {
			words := strings.Fields(line)
			if len(words) == 3 {
				n[words[1]] = number(words[2])
			}
		}
		_, isNode := n["cancelled"] // Other producers of TAP have no such count.
		if !isNode {
			continue
		}
		s := &suite{runner: nodeTest, passed: n["pass"], failed: n["fail"], skipped: n["skipped"] + n["todo"]}
		if n["cancelled"] > 0 {
			s.doubt("cancelled tests, after a timeout or a hook that failed")
		}
		if line[0] == '#' {
			s.addTAP(lines[start:i])
		} else {
			after := until(lines[i+1:], func(line string) bool { return hasPrefix(line, "ℹ tests ") })
			s.addSpec(lines[start:i], after, n["suites"])
		}
		for _, line := range lines[start:i] {
			if strings.Contains(line, "generated asynchronous activity after the test ended") {
				s.doubt(outsideTests)
			}
		}
		if slices.ContainsFunc(s.tests, func(test Test) bool { return test.Status == Failed && isNodeFile(test) }) {
			s.doubt("has a test file that failed as a whole")
		}
		suites = append(suites, s)
		start = i
	}
	return suites
}

// isNodeFile reports whether a test is a whole file, as one is that crashes or has no test to run.
func isNodeFile(test Test) bool {
	return slices.Contains(scriptExts, path.Ext(test.Name)) &&
		(path.IsAbs(test.Name) || !strings.Contains(test.Name, " "))
}

// dropEmptyNodeFiles removes the files that pass because a filter left them no test. Without a filter, such a file
// is a script of plain assertions.
func dropEmptyNodeFiles(steps []*step) {
	isFilter := func(arg string) bool {
		return hasPrefix(arg, "--test-name-pattern", "--test-skip-pattern", "--test-only")
	}
	for _, st := range steps {
		if st.runner != nodeTest || st.suite == nil || !slices.ContainsFunc(st.args, isFilter) {
			continue
		}
		s, before := st.suite, len(st.suite.tests)
		s.tests = slices.DeleteFunc(s.tests, func(test Test) bool { return test.Status == Passed && isNodeFile(test) })
		s.passed -= before - len(s.tests)
	}
}

func (s *suite) addTAP(lines []string) {
	var groups outline
	for i := 0; i < len(lines); i++ {
		indent, text := indented(lines[i])
		title, isGroup := strings.CutPrefix(text, "# Subtest: ")
		if isGroup {
			groups.open(indent/4, tapEscapes.Replace(title))
		}
		if !hasPrefix(text, "ok ", "not ok ") {
			continue
		}
		_, title, _ = strings.Cut(text, " - ")
		title, _, hasDirective := strings.Cut(title, " # ")
		test := Test{Name: groups.name(indent/4, tapEscapes.Replace(title)), Status: Passed}
		margin := strings.Repeat(" ", indent+2)
		details := until(lines[i+1:], func(line string) bool {
			return line == margin+"..." || !hasPrefix(line, margin)
		})
		i += len(details)
		switch {
		case tapField(details, "type") == "suite":
			if text[0] == 'n' && tapField(details, "failureType") != "subtestsFailed" {
				s.doubt(hookFailed)
			}
			continue
		case hasDirective:
			test.Status = Skipped
		case text[0] == 'n':
			test.Status, test.Output = Failed, excerpt(details)
			test.File, _, _ = strings.Cut(strings.TrimPrefix(tapField(details, "location"), "file://"), ":")
		}
		s.tests = append(s.tests, test)
	}
}

func tapField(details []string, key string) string {
	for _, line := range details {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if name == key {
			return strings.Trim(value, "'")
		}
	}
	return ""
}

// specResult reads "✖ TITLE (1.2ms) # TODO". The status is "" for any other text.
func specResult(text string) (string, Status) {
	mark, title, _ := strings.Cut(text, " ")
	status := nodeMarks[mark]
	at := strings.LastIndex(title, "ms) # ")
	if status != "" && at >= 0 {
		title, status = title[:at+len("ms)")], Skipped
	}
	return untimed(title, " ("), status
}

// addSpec reads the list of tests, and the failures that are repeated after the summary. A group's result follows
// its tests. The list does not tell a suite from a test with subtests, though only the second is counted.
func (s *suite) addSpec(list, after []string, suites int) {
	failures := specFailures(after)
	var groups outline
	parents := map[Status]int{}
	for _, line := range list {
		indent, text := indented(line)
		depth := indent / 2
		title, isGroup := strings.CutPrefix(text, "▶ ")
		if isGroup {
			groups.open(depth, title)
		}
		title, status := specResult(text)
		if status == "" || text == "✖ failing tests:" {
			continue
		}
		test := Test{Name: groups.name(depth, title), Status: status}
		closes := depth < len(groups) && groups[depth] == title
		if closes {
			groups = groups[:depth]
		}
		if status == Failed && len(failures[title]) > 0 {
			test.File, test.Output = failures[title][0].File, failures[title][0].Output
			failures[title] = failures[title][1:]
			if closes { // The group has an error of its own.
				s.doubt("has a group of tests or a hook that failed")
			}
		}
		if closes {
			parents[status]++
		} else {
			s.tests = append(s.tests, test)
		}
	}
	for _, unlisted := range failures {
		if len(unlisted) > 0 {
			s.doubt("has failures that are not named")
		}
	}
	if len(failures) == 0 {
		parents[Failed] = 0 // Without the closing list, nothing shows that every failure was read.
	}
	// A test that only has the result of its subtests is left out of the counts, as it is out of the names.
	tests := max(parents[Passed]+parents[Failed]+parents[Skipped]-suites, 0)
	s.passed -= min(max(s.passed-s.named(Passed), 0), parents[Passed], tests)
	s.failed -= min(max(s.failed-s.named(Failed), 0), parents[Failed], tests)
}

// specFailures returns the failures of the closing list by their titles.
func specFailures(lines []string) map[string][]Test {
	failures := map[string][]Test{}
	for i, line := range lines {
		title, status := specResult(line)
		if status != Failed || i == 0 || line == "✖ failing tests:" {
			continue
		}
		text := until(lines[i+1:], func(line string) bool { return line != "" && line[0] != ' ' })
		file, _, _ := strings.Cut(strings.TrimPrefix(lines[i-1], "test at "), ":")
		failures[title] = append(failures[title], Test{File: file, Output: excerpt(text)})
	}
	return failures
}
