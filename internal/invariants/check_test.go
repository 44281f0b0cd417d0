package invariants

import (
	"cmp"
	"fmt"
)

// rule is one way to break an invariant. Its text begins with the invariant's number.
type rule string

// violation is a rule that an action broke.
type violation struct {
	rule   rule
	detail string
}

func (m *model) violate(r rule, format string, args ...any) {
	m.found = append(m.found, violation{r, fmt.Sprintf(format, args...)})
}

// check holds an action to every invariant. The checks of a run's own files and reports wait until it is over,
// since other subtasks may be going on beside the one that is held.
func (m *model) check(c change) {
	m.checkOwnersGit(c)         // 6
	m.checkCredentialsHidden(c) // 6
	m.checkBranchesPrivate(c)   // 6
	m.checkSecretKept(c)        // 6
	m.checkPaidOnce(c)          // 7
	m.checkCheckoutKept(c)      // 3 and 5
	m.checkUndo(c)              // 5
	m.checkNoPanic(c)           // 8
	m.checkHintFollowed(c)      // 8
	m.checkForgotten(c)         // 3
	m.checkNothingLost()        // 3
	for _, d := range m.deliveries(c) {
		m.checkVerified(c, d)    // 1
		m.checkDestination(c, d) // 6
	}
	m.checkRightWork(c) // 1
	m.checkApplied(c)   // 4
	m.checkCommitted(c) // 4
	m.wasSloppy = m.wasSloppy || c.after.have("sloppy")
	m.wasUntidy = m.wasUntidy || c.after.have("untidy")
	if c.is.live() || c.run.gone {
		return
	}
	told := m.team("watch", c.run.id)
	m.checkCurrentWork(c, told) // 2
	m.checkHasHint(c)           // 8
	m.checkToldWhere(c, told)   // 3
	m.checkOneStory(c, told)    // 9
}

// judge returns the first rule that the action broke and that is not known to be broken, or "".
func (m *model) judge() rule {
	var first rule
	for _, v := range m.found {
		if v.isKnown() && !*strict {
			m.note("known violation: %s: %s", v.rule, v.detail)
			continue
		}
		m.note("VIOLATION: %s: %s", v.rule, v.detail)
		first = cmp.Or(first, v.rule)
	}
	return first
}
