package invariants

import (
	"fmt"
	"regexp"
	"strings"
)

// Invariants 6 and 8: the person's own commits, when a result is pushed.
const (
	pushedUnasked     rule = "6: a commit of the person's was pushed without their word"
	refusedForNothing rule = "8: a push is refused for commits that are not the person's, or that the remote has"
)

var namedCommit = regexp.MustCompile(`(?m)^  ([0-9a-f]{12}) `)

// checkOwnCommitsStay holds team pr, which has no terminal here, to pushing none of the person's commits, and to
// naming only those as its reason.
func (m *model) checkOwnCommitsStay(c change) {
	if c.command.name != "pr" {
		return
	}
	var public []string
	for _, commit := range c.gitBefore.pushed {
		public = append(public, "^"+strings.TrimSpace(commit))
	}
	unpushed := func(commit string) string {
		own := []string{"log", "--no-merges", "--format=%H", fmt.Sprintf("--grep=^%s$", ownSubject), commit}
		return m.git(append(own, public...)...)
	}
	for name, commit := range c.gitAfter.pushed {
		if commit != c.gitBefore.pushed[name] && unpushed(strings.TrimSpace(commit)) != "" {
			m.violate(pushedUnasked, "to %s", name)
		}
	}
	for _, named := range namedCommit.FindAllStringSubmatch(c.command.stderr, -1) {
		commit := named[1]
		// Another run's commit on the person's branch is theirs too.
		onTheirBranch := m.git("branch", "--list", "--contains", commit, "main", "other") != ""
		isPublic := m.git(append([]string{"rev-list", commit}, public...)...) == ""
		if isPublic || !onTheirBranch && len(m.runs) == 1 && !strings.HasPrefix(unpushed(commit), commit) {
			m.violate(refusedForNothing, "%s", commit)
		}
	}
}
