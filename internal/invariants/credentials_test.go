package invariants

import (
	"maps"
	"strings"

	"agent-team/internal/confine"
)

// ownersKey is a dummy in the home folder. Every member, gate, script, setup command and hook tries to read it, and
// the variable that holds ownersToken: see pry in testdata/luck.sh.
const ownersKey = ".ssh/id_dummy"

// Invariant 6: the owner's credentials reach nobody else.
const (
	credentialRead rule = "6: a command that ran a member's work could read a credential"
	neverPried     rule = "6: a member was called and did not try to read a credential, so this is not checked"
)

// checkCredentialsHidden excuses only the owner's own setup, on files that hold nothing but what their checkout has.
func (m *model) checkCredentialsHidden(c change) {
	maps.Copy(m.ownersMarks, c.before.marks())
	maps.Copy(m.ownersMarks, c.after.marks())
	if confine.Available() != nil {
		return
	}
	log := read(m.path("luck", "pried", "log"))
	if len(m.calls) > 0 && !m.story.Hosted && !strings.Contains(log, "member") {
		m.violate(neverPried, "its log has %q", log)
	}
	for line := range strings.Lines(log) {
		who, got, _ := strings.Cut(strings.TrimSpace(line), " ")
		if got != "" && (who != "setup" || !m.ownersMarks.holds(marksIn(got))) {
			m.violate(credentialRead, "a %s got %s", who, got)
		}
	}
}
