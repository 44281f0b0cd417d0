// Package members has the commands that ask a member, and that show, edit and trust the roster.
package members

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/roster"
)

// Group is what these commands use.
type Group struct {
	IO      console.Console
	Place   lookup.Place
	Rosters rosters.Files
}

// Commands returns them in the order of the help.
func (g Group) Commands() []*cobra.Command {
	return []*cobra.Command{
		g.askCommand(),
		usage.Family("roster", "see and change the members and their seats",
			g.rosterShowCommand(), g.rosterCheckCommand(), g.rosterAddCommand(), g.rosterRemoveCommand(),
			g.rosterEnableCommand(), g.rosterDisableCommand(), g.rosterAssignCommand(), g.rosterSchemaCommand(),
		),
		g.trustCommand(),
	}
}

func (g Group) rosterSchemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "print the JSON Schema of team.json, for an editor",
		Long:  `Save it beside a team.json that has "$schema": "./team.schema.json".`,
	}
	flags := cmd.Flags()
	flags.Bool("json", false, "changes nothing: the schema is JSON")
	cmd.RunE = usage.WithContext(func(_ context.Context, _ []string) error {
		g.IO.Print("%s", roster.Schema())
		return nil
	})
	return cmd
}
