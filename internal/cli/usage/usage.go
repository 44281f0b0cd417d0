// Package usage is what every command needs to declare its arguments and flags to cobra.
package usage

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/fail"
)

// NameList reads names that are given as words, with commas, or both.
func NameList(args []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " "))
}

// WithContext makes a RunE of a function that needs only the context and the arguments.
func WithContext(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }
}

// WithJSON completes a command that has no flag but --json.
func WithJSON(run func(ctx context.Context, args []string, asJSON bool) error, cmd *cobra.Command) *cobra.Command {
	asJSON := JSONFlag(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args, *asJSON) }
	return cmd
}

// CommonFlags is the annotation of a command with many flags. It names those that its help shows first.
const CommonFlags = "common flags"

// JSONHelp is the help of --json.
const JSONHelp = "print the result as JSON"

// JSONFlag declares --json.
func JSONFlag(flags *pflag.FlagSet) *bool { return flags.Bool("json", false, JSONHelp) }

// Family is a command that only holds others. It parses no flags, so that --help cannot hide a mistyped subcommand.
func Family(name, summary string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, DisableFlagParsing: true, SuggestionsMinimumDistance: 2}
	cmd.AddCommand(members...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if slices.Contains([]string{"", "-h", "--help"}, Arg(args, 0)) {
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

// Placeholders are the names of a command's arguments in its Use line, such as RUN or TEXT..., without brackets.
func Placeholders(cmd *cobra.Command) []string {
	line := strings.NewReplacer(" [flags]", "", "[--] ", "", "-- ", "", "[", "", "]", "").Replace(cmd.Use)
	line, _, _ = strings.Cut(line, " |") // a flag that stands in for an argument
	line, _, _ = strings.Cut(line, " -")
	return strings.Fields(line)[1:]
}

// Arg returns the argument at i, or "" when it was left out.
func Arg(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// MessageFlag declares -m. As with git, each further one is a paragraph. The function returns the message, or "".
func MessageFlag(flags *pflag.FlagSet) (message func() string) {
	parts := flags.StringArrayP("message", "m", nil, "use `TEXT` as the commit's message")
	return func() string { return strings.TrimSpace(strings.Join(*parts, "\n\n")) }
}
