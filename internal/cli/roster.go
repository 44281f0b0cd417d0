package cli

import (
	"context"

	"github.com/spf13/pflag"

	"agent-team/internal/roster"
)

func rosterCommands() []command {
	return []command{
		rosterShowCommand(), rosterCheckCommand(), rosterAddCommand(), rosterRemoveCommand(),
		rosterEnableCommand(), rosterDisableCommand(), rosterAssignCommand(), rosterSchemaCommand(), trustCommand(),
	}
}

func rosterSchemaCommand() command {
	return command{
		name: "roster schema", summary: "print the JSON Schema of team.json, for an editor",
		help: `Save it beside a team.json that has "$schema": "./team.schema.json".`,
		setup: func(flags *pflag.FlagSet) action {
			flags.Bool("json", false, "changes nothing: the schema is JSON")
			return func(_ context.Context, a *app, _ []string) error {
				a.print("%s", roster.Schema())
				return nil
			}
		},
	}
}
