package engine

import (
	"agent-team/internal/agent"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// AdmitConnections refuses a run if rules.confine is require, and this machine cannot enforce the run's limits on
// network connections.
func AdmitConnections(team *roster.Roster, options journal.Options, env []string) error {
	if team.Rules.Confine != roster.ConfineRequire {
		return nil
	}
	gaps := agent.ConnectionGaps(team, options.FromOutsider, env)
	if len(gaps) == 0 {
		return nil
	}
	return fail.Usage("rules.confine is require, and %s", gaps[0]).Hint(`to go on without that limit, set it to "auto"`)
}
