package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/agent"
	"agent-team/internal/confine"
	"agent-team/internal/journal"
	"agent-team/internal/lazy"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// networkOf is the network's part of TermsFor.
func (pool *Pool) networkOf(ctx context.Context, party Party) *confine.Network {
	var own roster.Network
	if party.Member != nil {
		own = party.Member.Network
	}
	switch {
	case pool.team.Rules.Confine == roster.ConfineOff:
		return nil
	case party.IsScript:
		return confine.Only()
	case party.IsOwnersSetup:
		return agent.Network(pool.team.Rules.Network, nil)
	}
	return agent.Network(pool.networkRule(ctx), own)
}

// registries is what the owner's package managers have reported.
type registries struct {
	sync.Mutex
	hosts roster.Network // nil until they have
}

// networkRule is rules.network, or its default for this run.
func (pool *Pool) networkRule(ctx context.Context) roster.Network {
	if pool.team.Rules.Network != nil || !pool.start.Options.FromOutsider {
		return pool.team.Rules.Network
	}
	pool.registries.Lock()
	defer pool.registries.Unlock()
	if pool.registries.hosts != nil {
		return pool.registries.hosts
	}
	hosts := append(roster.Network{}, confine.Registries(ctx, pool.world.Env, pool.start.Project)...)
	if ctx.Err() == nil { // or some of them were cut off
		pool.registries.hosts = hosts
	}
	return hosts
}

// WarnOfOpenNetwork says, once for the run, which limits on connections this machine cannot enforce.
func (pool *Pool) WarnOfOpenNetwork() error {
	var errs []error
	for _, gap := range agent.ConnectionGaps(pool.team, pool.start.Options.FromOutsider, pool.world.Env) {
		errs = append(errs, pool.log.Say(journal.Warned, "", "%s", gap))
	}
	return errors.Join(errs...)
}

// SayRefused puts in the report each host that a member's call could not reach.
func (pool *Pool) SayRefused(job journal.JobID, m roster.Member, policy *confine.Policy) error {
	hosts := policy.Network.Refused()
	if len(hosts) == 0 {
		return nil
	}
	const warning = "%s was refused %s; if it needs that, add it to the member's network in team.json"
	return pool.log.Say(journal.Warned, job, warning, m.Name, hostList(hosts))
}

// refusedLine, in a command's log, names the hosts that it was refused.
const refusedLine = "team: not on the network's list: "

var refusedHosts = lazy.Regexp(`(?m)^` + refusedLine + `(.+)$`)

func hostList(hosts []string) string { return sanitize.Line(strings.Join(hosts, ", "), 4000) }

// noteRefused puts the hosts that a command was refused in its log and in the report.
func (w *Workspace) noteRefused(ctx context.Context, c shellCommand, process proc.Command, log io.Writer) error {
	policy, isGuarded := process.Guard.(*confine.Policy)
	if !isGuarded {
		return nil
	}
	if c.isScript && policy.ConnectionsGap() != nil {
		return w.log.Say(journal.Warned, "", "the network is open to a judge's scripts: %v", policy.ConnectionsGap())
	}
	hosts := policy.Network.Refused()
	if len(hosts) == 0 {
		return nil
	}
	fmt.Fprintf(log, "\n%s%s\n", refusedLine, hostList(hosts))
	if c.isScript {
		return w.log.Say(journal.Warned, w.job, "a judge's script was refused %s; it has only localhost", hostList(hosts))
	}
	return w.log.Say(journal.Warned, w.job, "a %s was refused %s; %s", c.kind, hostList(hosts), w.pool.cure(ctx, hosts))
}

// cure repeats the registries where they are the default, since a list that is set takes their place.
func (pool *Pool) cure(ctx context.Context, hosts []string) string {
	if pool.team.Rules.Network != nil {
		return "if it needs that, add it to rules.network in team.json"
	}
	list, _ := json.Marshal(slices.Concat(pool.networkRule(ctx), hosts)) // it holds only text
	return "if it needs that, set rules.network in team.json to " + sanitize.Line(string(list), 4000)
}

// refusedHost is the fault of a command that failed after it was refused a host, or nil.
// It is never Certain: the command may have done without the host, and failed for another reason.
func (w *Workspace) refusedHost(ctx context.Context, output string) *Fault {
	matches := refusedHosts.FindAllStringSubmatch(output, -1)
	if matches == nil || !w.pool.networkRule(ctx).IsList() {
		return nil
	}
	hosts := strings.Split(matches[len(matches)-1][1], ", ")
	return &Fault{
		Kind: NoNetwork, Cause: "it was refused " + hostList(hosts), Remedy: w.pool.cure(ctx, hosts),
		subject: refusedLine + hostList(hosts),
	}
}

// IsRefusedHost reports whether the list of hosts is the cause. The work may be the first to need one.
func (f *Fault) IsRefusedHost() bool { return strings.HasPrefix(f.subject, refusedLine) }
