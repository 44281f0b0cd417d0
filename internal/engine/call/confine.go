package call

import (
	"errors"
	"strings"

	"agent-team/internal/agent"
	"agent-team/internal/confine"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// confines reports whether the system keeps the member from writing the user's files, the home and other worktrees.
// It does not if a writable setting opens one of those, or if the host session takes the call.
func (cr *Caller) confines(m roster.Member, call journal.Call) bool {
	p := cr.trees.PolicyOf(m)
	return call.Request == nil && p.Enforced() && p.Exposed(agent.Env(m, cr.world.Env)) == ""
}

// WarnOfGaps warns, once for the run, of each way in which members are less confined than rules.confine suggests.
func (cr *Caller) WarnOfGaps() error {
	if cr.team.Rules.Confine == roster.ConfineOff {
		return nil
	}
	if err := confine.Available(); err != nil {
		return cr.log.Say(journal.Warned, "", "members and gates are not confined: %v; they can read your credentials", err)
	}
	shared := cr.trees.Policy()
	if path := shared.Exposed(cr.world.Env); path != "" {
		return cr.log.Say(journal.Warned, "", "rules.writable opens %s to members and gates, so no call counts as confined", path)
	}
	var errs []error
	for _, m := range cr.team.Members {
		if path := shared.Allow(m.Writable...).Exposed(agent.Env(m, cr.world.Env)); path != "" && m.IsEnabled() {
			errs = append(errs, cr.log.Say(journal.Warned, "", "the writable of %s opens %s, so its calls do not count as confined", m.Name, path))
		}
	}
	return errors.Join(errs...)
}

// WarnOfSetups warns, once for the run, of settings in the members' CLIs that may surprise the user, such as one
// that changes which account pays.
func (cr *Caller) WarnOfSetups() error {
	var errs []error
	for _, note := range agent.Notes(cr.team, cr.world.Env, cr.start.Project) {
		errs = append(errs, cr.log.Say(journal.Warned, "", "%s: %s; %s", strings.Join(note.Members, ", "), note.Text, note.Fix))
	}
	return errors.Join(errs...)
}
