package results

import (
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// junitSuite is a testsuite element, or the testsuites element around several.
type junitSuite struct {
	XMLName  xml.Name
	Name     string       `xml:"name,attr"`
	Failures string       `xml:"failures,attr"`
	Errors   string       `xml:"errors,attr"`
	Suites   []junitSuite `xml:"testsuite"`
	Cases    []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// classFailures are the names under which Surefire and Gradle report a class whose tests could not run.
var classFailures = []string{"", "classMethod", "initializationError", "executionError"}

// addJUnit adds the tests of a report, with a prefix to their names. Source gives the file of a class.
func (s *suite) addJUnit(files *checkout, name, prefix string, source func(class string) string) {
	decoder := xml.NewDecoder(strings.NewReader(files.text(".", name)))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var top junitSuite
	err := decoder.Decode(&top)
	if err != nil || !strings.HasPrefix(top.XMLName.Local, "testsuite") {
		s.doubt("has a file that cannot be read: %s", name)
		return
	}
	s.addJUnitSuite(top, prefix, source)
}

// addJUnitSuite returns the number of failures and errors that it found.
func (s *suite) addJUnitSuite(element junitSuite, prefix string, source func(class string) string) int {
	found := 0
	for _, inner := range element.Suites {
		found += s.addJUnitSuite(inner, prefix, source)
	}
	for _, c := range element.Cases {
		class := cmp.Or(c.Class, element.Name)
		test := Test{Name: prefix + strings.TrimSpace(class+" "+c.Name), File: c.File, Status: Passed}
		if test.File == "" && source != nil {
			test.File = source(class)
		}
		var text []string
		for _, problem := range slices.Concat(c.Failures, c.Errors) {
			found++
			test.Status = Failed
			if !strings.Contains(problem.Text, problem.Message) {
				text = append(text, problem.Message)
			}
			text = append(text, problem.Text)
			if problem.Message == "collection failure" || c.Name == c.Class && source != nil {
				s.doubt(notLoaded)
			}
		}
		test.Output = excerpt(text)
		switch {
		case test.Status == Failed && slices.Contains(classFailures, c.Name):
			s.doubt(notSetUp)
		case test.Status == Passed && c.Skipped != nil:
			test.Status = Skipped
		}
		s.tests = append(s.tests, test)
	}
	if number(element.Failures)+number(element.Errors) > found {
		s.doubt("has failures that are not named")
	}
	return found
}

// readNamedJUnit reads the files that a gate names. They take the place of the suites that were found without them,
// whose doubts remain.
func readNamedJUnit(globs []string, others []*suite, files *checkout) *suite {
	s := &suite{runner: junit, dir: ".", replaces: others}
	var names []string
	for _, glob := range globs {
		var matches []string
		if files.root != nil {
			// A bad pattern matches nothing, which is reported.
			matches, _ = doublestar.Glob(files.root.FS(), path.Clean(glob), doublestar.WithNoFollow())
		}
		matches = slices.DeleteFunc(matches, func(name string) bool { return !files.fresh(name) })
		if len(matches) == 0 {
			s.doubt("%s was not written", glob)
		}
		names = append(names, matches...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		s.addJUnit(files, name, "", nil)
	}
	s.countNamed()
	failed := 0
	for _, other := range others {
		s.unfinished = cmp.Or(other.unfinished, s.unfinished)
		failed += other.failed
	}
	if failed > s.failed {
		s.doubt("has fewer failures than the output")
		s.tests = nil
		for _, other := range others {
			s.tests = append(s.tests, other.tests...)
		}
		s.countNamed()
	}
	return s
}
