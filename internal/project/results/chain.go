package results

import (
	"fmt"
	"slices"
)

// match gives each suite to the step that printed it, and returns the suites that have none.
func match(steps []*step, suites []*suite) []*suite {
	var unmatched []*suite
	for _, s := range suites {
		if len(s.replaces) > 0 {
			unmatched = append(unmatched, match(steps, s.replaces)...)
			continue
		}
		at := slices.IndexFunc(steps, func(st *step) bool {
			// Rake's test task runs whichever of the two the tests require.
			return st.silent() && (st.runner == s.runner || st.runner == minitest && s.runner == testUnit)
		})
		if at < 0 {
			at = onlyCandidate(steps, s)
		}
		if at < 0 {
			unmatched = append(unmatched, s)
			continue
		}
		steps[at].suite = s
		if s.dir == "" {
			s.dir = steps[at].dir
		}
	}
	return unmatched
}

// onlyCandidate returns the index of the one step that can have made a suite whose runner no step names, or -1.
// A gate that names a JUnit report vouches for any program that writes it.
func onlyCandidate(steps []*step, s *suite) int {
	roles := [][]role{{program}}
	if s.runner == junit {
		roles = [][]role{{tester, program, other}, {chore}}
		if slices.ContainsFunc(steps, (*step).silent) {
			roles = [][]role{{tester}}
		}
	}
	for _, wanted := range roles {
		fits := func(st *step) bool { return st.suite == nil && slices.Contains(wanted, st.role) }
		at := slices.IndexFunc(steps, fits)
		if at >= 0 && slices.ContainsFunc(steps[at+1:], fits) {
			return -1
		}
		if at >= 0 {
			return at
		}
	}
	return -1
}

// chainDoubt tells why the failed tests may not be the whole reason for a red command. They are the whole reason
// when every runner reported, the last one failed, and only runners follow the first that failed.
func chainDoubt(steps []*step, unmatched []*suite) string {
	var failing, last *step
	stopped := false
	for _, s := range steps {
		switch {
		case s.role == harmless:
			continue
		case failing != nil && (s.suite == nil || stopped):
			return fmt.Sprintf("%s follows the failed tests, and did not run or may have failed", s)
		case s.suite == nil && s.role != other && s.role != chore:
			return fmt.Sprintf("cannot tell what %s ran", s)
		case s.suite == nil:
			continue
		case s.red && s.suite.failed == 0:
			return fmt.Sprintf("%s failed, though none of its tests did", s)
		case s.suite.failed > 0:
			failing, stopped = s, s.stops
		}
		last = s
	}
	switch {
	case len(unmatched) > 0:
		return fmt.Sprintf("cannot tell which step ran %s", unmatched[0].runner)
	case failing == nil, failing != last && !failing.red:
		return "the last tests passed, yet the command failed"
	}
	return ""
}
