package doctor

import (
	"cmp"
	"context"
	"fmt"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/roster"
)

// Offer is a disabled member that would bring in an agent CLI which is installed and unused.
type Offer struct {
	Member  string
	Program string // the CLI's path
	company string // "" when that depends on how the agent is set up
}

// Offers has one member for each such CLI. It leaves out a CLI that an enabled member uses.
func Offers(r *roster.Roster, env []string) (offers []Offer) {
	taken := map[string]bool{}
	for _, m := range r.Members {
		if cli, ok := locate(m, env); ok && m.IsEnabled() {
			taken[cli.path] = true
		}
	}
	for _, m := range r.Members {
		if cli, ok := locate(m, env); ok && !taken[cli.path] {
			taken[cli.path] = true
			offers = append(offers, Offer{m.Name, cli.path, catalog.Named(m.Backend()).Company})
		}
	}
	return offers
}

// String says what was found and where the user's code would go.
func (o Offer) String() string {
	return fmt.Sprintf("%s is installed, but the member %s is disabled; enabling it sends your code to %s",
		o.Program, o.Member, cmp.Or(o.company, "the model service that this agent is set up to use"))
}

// Command is what accepts the offer.
func (o Offer) Command() string { return "team roster enable " + o.Member }

func (e exam) vendors(context.Context) (findings []Finding) {
	for _, offer := range Offers(e.Roster, e.Env) {
		findings = append(findings, Finding{
			Members: []string{offer.Member}, Status: Note, Text: offer.String(), Fixes: []string{offer.Command()},
		})
	}
	return findings
}
