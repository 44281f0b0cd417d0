package cli

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/roster"
)

func (a *app) rosterSchemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "print the JSON Schema of team.json, for an editor",
		Long:  `Save it beside a team.json that has "$schema": "./team.schema.json".`,
	}
	flags := cmd.Flags()
	flags.Bool("json", false, "changes nothing: the schema is JSON")
	cmd.RunE = withContext(func(_ context.Context, _ []string) error {
		a.print("%s", roster.Schema())
		return nil
	})
	return cmd
}
