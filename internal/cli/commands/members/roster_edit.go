package members

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine/call"
	"agent-team/internal/roster"
)

func (g Group) rosterRemoveCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "remove MEMBER",
		Short: "take a member out of the file, and out of its seats",
	}, rosters.EachName((*roster.Draft).Drop), g.sayAfterEdit)
}

func (g Group) rosterEnableCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "enable MEMBER...",
		Short: "let a member take calls, such as codex, gemini or grok",
		Long:  "A member is sent your code, so enabling another vendor's shares it with that company.",
	}, rosters.EachName(func(d *roster.Draft, name string) error { return d.Enable(name, true) }), g.sayAfterEdit)
}

func (g Group) rosterDisableCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "disable MEMBER...",
		Short: "stop using a member; others take its seats",
	}, rosters.EachName(func(d *roster.Draft, name string) error { return d.Enable(name, false) }), g.sayAfterEdit)
}

func (g Group) rosterAssignCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "assign SEAT MEMBER...",
		Short: "choose who plans, writes or verifies, in order of preference",
		Long: `The seats are orchestrator, planner, plan_auditor, executor.hard, executor.default,
executor.trivial, executor (all three), verifier and reconciler. Any other name makes a seat for team ask.

  team roster assign verifier codex opus`,
	}, func(*pflag.FlagSet) rosters.Change {
		return func(d *roster.Draft, args []string) error {
			return d.Assign(args[0], usage.NameList(args[1:]))
		}
	}, g.sayAfterEdit)
}

// sayAfterEdit is the rosters.Notes of the commands above.
func (g Group) sayAfterEdit(ctx context.Context, r *roster.Roster, verb string, args []string) {
	unavailable := func(m roster.Member) string {
		if !m.External() && m.Endpoint == nil { // its CLI may take seconds to say whether it is logged in
			return ""
		}
		return call.Availability(ctx, r, g.Place.Env, g.Place.Dir)(m)
	}
	for _, name := range args {
		m, listed := r.Member(name)
		switch {
		case !listed:
		case verb == "remove":
			g.IO.Say("note: %s is still a member, from: %s", name, r.From("members."+name))
		case verb == "disable" && m.IsEnabled(), verb == "enable" && !m.IsEnabled():
			g.IO.Say("note: this project's file says otherwise about %s; to change that, add --project", name)
		case verb == "assign" && !m.IsEnabled():
			g.IO.Say("hint: %s is disabled: team roster enable %s", name, name)
		case verb == "assign" && unavailable(m) != "":
			g.IO.Say("warning: %s cannot be called now, so the next in line takes its seat: %s", name, unavailable(m))
			g.IO.Say("hint: see how to fix that: team doctor")
		case (verb == "add" || verb == "enable") && !r.Assignment.Seats(name):
			g.IO.Say("hint: no seat names %s; to give it one: team roster assign verifier %s", name, name)
		}
	}
}
