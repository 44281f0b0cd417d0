package check

import (
	"slices"

	"agent-team/internal/project/results"
)

// blame says who is at fault for a red command.
type blame int

const (
	theWork blame = iota
	// nobody is to blame if every failing test is named, and either failed on the base too or is flaky.
	nobody
	// cannotTell means that the base is red too, and that the two failures cannot be compared test by test.
	cannotTell
)

// evidence holds the test reports from which weigh decides who is to blame for a red command. A report is nil if
// the command's output could not be parsed.
type evidence struct {
	now *results.Report
	// earlier is the report of an earlier attempt on the same files, if that was red too.
	earlier *results.Report
	// changed lists the files that the work has changed.
	changed []string

	// before is the report of the same command on the base.
	before    *results.Report
	redBefore bool
	// mended lists the tests that fail on the base, but that some of the work had made pass.
	mended []string
	// broken lists the tests that fail on the base only because that has some of the work.
	broken []string
}

// weighing is the conclusion about a red command: who is to blame, and which failing tests are new, old or flaky.
type weighing struct {
	blame           blame
	new, old, flaky []string
	// added says that one of the new failures is a test that the work added.
	added bool
}

// weigh judges a red command test by test. It is excused only if it ran to its end, some test passed, and each
// failure is named and is not new. A crash, a build error or output that cannot be read excuses nothing.
func weigh(e evidence) weighing {
	var w weighing
	surelyNew := false
	for _, test := range failuresOf(e.now) {
		was := statusIn(e.before, test.Name)
		if slices.Contains(e.mended, test.Name) || slices.Contains(e.broken, test.Name) {
			was = results.Passed
		}
		added := e.isAdded(test)
		switch {
		case was == results.Failed:
			w.old = append(w.old, test.Name)
		case !added && passesIn(e.earlier, test.Name):
			w.flaky = append(w.flaky, test.Name)
		default:
			w.new = append(w.new, test.Name)
			w.added = w.added || added
			surelyNew = surelyNew || added || was == results.Passed
		}
	}
	switch {
	case isFinished(e.now) && e.now.Passed > 0 && len(w.new) == 0 && len(w.old)+len(w.flaky) > 0:
		w.blame = nobody
	case !e.redBefore || surelyNew:
		w.blame = theWork
	case isFinished(e.before) && (len(w.new) > 0 || !isFinished(e.now) || e.before.Passed > 0):
		// The tests ran to their end on the base, so the two can be compared, and the work does worse.
		w.blame = theWork
	default:
		w.blame = cannotTell
	}
	return w
}

// isAdded reports whether the work added the test. If the base's report does not name every test, a test counts as
// added when the work has changed its file.
func (e evidence) isAdded(test results.Test) bool {
	switch {
	case statusIn(e.before, test.Name) != "":
		return false
	case isFinished(e.before) && e.before.NamesAll:
		return true
	}
	return slices.Contains(e.changed, test.File)
}

func isFinished(r *results.Report) bool { return r != nil && r.Unfinished == "" }

// passesIn reports whether the test passed in a report that is complete. Some runners name only the tests that
// fail, so with those a test that is not named has passed.
func passesIn(r *results.Report, name string) bool {
	status := statusIn(r, name)
	return isFinished(r) && (status == results.Passed || status == "" && !r.NamesAll)
}

func failuresOf(r *results.Report) []results.Test {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Tests), func(t results.Test) bool { return t.Status != results.Failed })
}

// statusIn returns "" for a test that the report does not name.
func statusIn(r *results.Report, name string) results.Status {
	if r == nil {
		return ""
	}
	if i := slices.IndexFunc(r.Tests, func(t results.Test) bool { return t.Name == name }); i >= 0 {
		return r.Tests[i].Status
	}
	return ""
}

// lostTests lists the tests that passed before, and are now missing or skipped. Where the runner names only failures,
// only their number is known.
func lostTests(before, now *results.Report) (names []string, count int) {
	if !isFinished(before) || !isFinished(now) {
		return nil, 0
	}
	if !before.NamesAll || !now.NamesAll {
		fewer := before.Passed + before.Failed - now.Passed - now.Failed
		return nil, max(0, fewer, now.Skipped-before.Skipped)
	}
	ran := map[string]bool{}
	for _, test := range now.Tests {
		ran[test.Name] = test.Status != results.Skipped
	}
	for _, test := range before.Tests {
		if test.Status == results.Passed && !ran[test.Name] {
			names = append(names, test.Name)
		}
	}
	return names, len(names)
}
