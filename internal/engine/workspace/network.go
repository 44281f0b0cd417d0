package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/agent"
	"agent-team/internal/confine"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// networkOf returns the limits on the party's network connections, for TermsFor.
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

// registries caches the hosts from which the user's package managers are configured to download.
type registries struct {
	sync.Mutex
	// hosts is nil until the package managers have been asked.
	hosts roster.Network
}

// networkRule returns rules.network. If that is not set and the task came from an outsider, it returns the hosts of
// the user's package registries.
func (pool *Pool) networkRule(ctx context.Context) roster.Network {
	if pool.team.Rules.Network != nil || !pool.start.Options.FromOutsider {
		return pool.team.Rules.Network
	}
	pool.registries.Lock()
	defer pool.registries.Unlock()
	if pool.registries.hosts != nil {
		return pool.registries.hosts
	}
	hosts := append(roster.Network{}, confine.Registries(ctx, pool.world.Env, pool.start.Project, pool.log.Dir)...)
	// The list is not cached after a cancellation, since some package managers may not have answered.
	if ctx.Err() == nil {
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

// SayRefused records a warning that names each host which a member's call was not allowed to reach.
func (pool *Pool) SayRefused(job journal.JobID, m roster.Member, policy *confine.Policy) error {
	hosts := policy.Refused.Hosts()
	if len(hosts) == 0 {
		return nil
	}
	const warning = "%s was refused %s; if it needs that, add it to the member's network in team.json"
	return pool.log.Say(journal.Warned, job, warning, m.Name, hostList(hosts))
}

// refusedLine begins the line of a command's log that lists the hosts which it was not allowed to reach.
const refusedLine = "team: not on the network's list: "

var refusedHosts = regexp.MustCompile(`(?m)^` + refusedLine + `(.+)$`)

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
	hosts := policy.Refused.Hosts()
	if len(hosts) == 0 {
		return nil
	}
	fmt.Fprintf(log, "\n%s%s\n", refusedLine, hostList(hosts))
	if c.isScript {
		return w.log.Say(journal.Warned, w.job, "a judge's script was refused %s; it has only localhost", hostList(hosts))
	}
	return w.log.Say(journal.Warned, w.job, "a %s was refused %s; %s", c.kind, hostList(hosts), w.pool.cure(ctx, hosts))
}

// cure tells the user how to allow the hosts. If rules.network is not set, the suggested list includes the package
// registries, because setting the rule replaces that default.
func (pool *Pool) cure(ctx context.Context, hosts []string) string {
	if pool.team.Rules.Network != nil {
		return "if it needs that, add it to rules.network in team.json"
	}
	// Marshal cannot fail on a list of strings.
	list, _ := json.Marshal(slices.Concat(pool.networkRule(ctx), hosts))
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

// IsRefusedHost reports whether the fault is a host that rules.network does not allow. A run on the base could not
// confirm such a fault, because the work may be the first to need that host.
func (f *Fault) IsRefusedHost() bool { return strings.HasPrefix(f.subject, refusedLine) }
