package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/fail"
)

// withContext makes a RunE of a function that needs only the context and the arguments.
func withContext(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }
}

// withJSON completes a command that has no flag but --json.
func withJSON(run func(ctx context.Context, args []string, asJSON bool) error, cmd *cobra.Command) *cobra.Command {
	asJSON := jsonFlag(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args, *asJSON) }
	return cmd
}

const jsonUsage = "print the result as JSON"

func jsonFlag(flags *pflag.FlagSet) *bool { return flags.Bool("json", false, jsonUsage) }

// family is a command that only holds others. It parses no flags, so that --help cannot hide a mistyped subcommand.
func family(name, summary string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, DisableFlagParsing: true, SuggestionsMinimumDistance: 2}
	cmd.AddCommand(members...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if slices.Contains([]string{"", "-h", "--help"}, arg(args, 0)) {
			return cmd.Help()
		}
		refusal := fail.Usage("unknown command %q", args[0])
		for _, near := range cmd.SuggestionsFor(args[0]) {
			refusal = refusal.Hint("did you mean: %s %s", cmd.CommandPath(), near)
		}
		return refusal.Hint("see: %s --help", cmd.CommandPath())
	}
	return cmd
}

// placeholders are the names of a command's arguments in its Use line, such as RUN or TEXT..., without brackets.
func placeholders(cmd *cobra.Command) []string {
	line := strings.NewReplacer(" [flags]", "", "[--] ", "", "-- ", "", "[", "", "]", "").Replace(cmd.Use)
	line, _, _ = strings.Cut(line, " |") // a flag that stands in for an argument
	line, _, _ = strings.Cut(line, " -")
	return strings.Fields(line)[1:]
}

// refuseExtraArgs allows as many arguments as the command's Use line shows.
func refuseExtraArgs(cmd *cobra.Command, args []string) error {
	most := len(placeholders(cmd))
	if len(args) <= most || strings.Contains(cmd.Use, "...") || cmd.HasSubCommands() {
		return nil
	}
	return fail.Usage("unexpected argument %q", args[most]).Hint("usage: %s", cmd.UseLine())
}

// arg returns the argument at i, or "" when it was left out.
func arg(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
