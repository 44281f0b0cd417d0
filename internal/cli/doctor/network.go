package doctor

import (
	"agent-team/internal/agent"
	"agent-team/internal/confine"
	"agent-team/internal/roster"
)

// connections says which limits on connections are missing. Only one that every run needs can be a problem.
func (e exam) connections() (findings []Finding) {
	for _, gap := range agent.ConnectionGaps(e.Roster, false, e.Env) {
		if e.Roster.Rules.Confine == roster.ConfineRequire {
			findings = append(findings,
				found(Problem, "rules.confine is require, and %s", gap).fix(`to go on without that limit, set it to "auto"`))
		} else {
			findings = append(findings, found(Note, "%s", gap))
		}
	}
	if err := confine.CanLimitConnections(); err != nil && findings == nil {
		return []Finding{found(Note, "the network is open to a judge's scripts and to runs on an outsider's text: %v", err)}
	}
	return findings
}
