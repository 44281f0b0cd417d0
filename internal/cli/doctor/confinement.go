package doctor

import (
	"context"

	"agent-team/internal/confine"
	"agent-team/internal/roster"
)

// confinement is a problem only under the rule that would refuse a run for it.
func (e exam) confinement(context.Context) []Finding {
	rule, err := e.Roster.Rules.Confine, confine.Available()
	switch {
	case rule == roster.ConfineOff:
		return []Finding{found(Note, "rules.confine is off, so members and gates can read and write whatever you can")}
	case err != nil && rule == roster.ConfineRequire:
		return []Finding{found(Problem, "rules.confine is require, and %v", err).
			fix(`to go on without confinement, set it to "auto"`)}
	case err != nil:
		return []Finding{found(Note, "members and gates are not confined: %v; they can read your credentials", err)}
	}
	findings := []Finding{found(OK, "by %s", confine.Mechanism())}
	free := found(Note, "not confined, for lack of a writable list")
	if rule == roster.ConfineRequire {
		free.Text = "left out of runs by rules.confine, for lack of a writable list"
	}
	for _, m := range e.Roster.Members {
		if m.IsEnabled() && !m.Confinable() {
			free.Members = append(free.Members, m.Name)
		}
	}
	if free.Members != nil {
		findings = append(findings,
			free.fix(`list what each must write in team.json, such as: "writable": ["~/.acme"]`))
	}
	return append(findings, e.connections()...)
}
