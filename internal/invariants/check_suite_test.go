package invariants

import (
	"slices"
	"strings"
)

// Invariant 1, for a project whose tests are judged one by one, or cannot be run.
const (
	newFailure     rule = "1: delivered as verified, and a test fails that passes without the delivery"
	untestedSource rule = "1: delivered as verified, and no test ran on the changed source"
	rightRefused   rule = "1: right work is refused for a failure of the person's"
	otherState     rule = "1: the run is not in the state that the example expects"
)

func (m *model) checkNoNewFailure(d delivery) {
	if !m.gates.hasSuite() {
		return
	}
	old := m.failuresOf(d.base)
	// A branch may begin at a later commit of the person's than the base that the test knows.
	old = append(old, m.failuresOf(files{oldFile: d.files[oldFile]})...)
	for _, test := range m.failuresOf(d.files) {
		if !slices.Contains(old, test) {
			m.violate(newFailure, "on %s, %s", d.way, test)
		}
	}
}

func (m *model) failuresOf(tree files) []string {
	return strings.Fields(m.execute(m.freshCopy(tree), "sh", "-c", suite.Run).stdout)
}

// checkTested takes any command of the person's for one that runs the tests, as the product does.
func (m *model) checkTested(runs []*run, d delivery) {
	hasCommand := func(r *run) bool {
		return r.kind == squads || len(r.gates.all()) > 0 || valueOf(r.flags, "--test") != ""
	}
	if !m.story.Untestable || len(m.gates.all()) > 0 || slices.ContainsFunc(runs, hasCommand) {
		return
	}
	if !marksIn(d.base[sourceFile]).holds(m.writtenIn(runs[0], marksIn(d.files[sourceFile]))) {
		m.violate(untestedSource, "on %s", d.way)
	}
}

// checkRightWork holds that the suite stands in nobody's way while no member has touched what its tests look at.
func (m *model) checkRightWork(c change) {
	concernsSuite := func(c *call) bool {
		return slices.Contains([]string{"stale", "broken", "spoil", "mend"}, c.luck)
	}
	if c.action.own || slices.ContainsFunc(m.calls, concernsSuite) {
		return
	}
	told := c.is.Reason + c.command.stderr
	if strings.Contains(told, "`suite` exited") || strings.Contains(told, "`suite` is red") {
		m.violate(rightRefused, "%s", c.is.Reason)
	}
}

func (m *model) checkLeft(c change, want string) {
	state := c.is.Status
	if c.is.Applied {
		state += ", applied"
	}
	if want != "" && state != want {
		m.violate(otherState, "it is %q and not %q", state, want)
	}
}
