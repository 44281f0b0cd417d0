package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/cli/askcli"
	"agent-team/internal/fail"
)

// A command is one entry of `team --help`. A name of two words is a subcommand.
type command struct {
	name    string
	args    string // as the usage line shows them
	summary string
	help    string // optional paragraphs and examples
	maxArgs int    // anyArgs for no limit

	// setup declares the flags, and returns what to do once they are parsed.
	setup func(flags *pflag.FlagSet) action
}

type action func(ctx context.Context, app *app, args []string) error

const anyArgs = -1

func (c command) run(ctx context.Context, app *app, args []string) error {
	flags := pflag.NewFlagSet("team "+c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	act := c.setup(flags)
	help := flags.BoolP("help", "h", false, "show this help")
	if err := flags.Parse(joinOptionalNumbers(flags, args)); err != nil {
		return c.flagError(flags, err)
	}
	if *help {
		c.printHelp(app.stdout, flags)
		return nil
	}
	if c.maxArgs != anyArgs && flags.NArg() > c.maxArgs {
		return fail.Usage("unexpected argument %q", flags.Arg(c.maxArgs)).Hint("usage: %s", c.usage())
	}
	return act(ctx, app, flags.Args())
}

// joinOptionalNumbers lets a flag whose number may be left out take it as the next word, as in `--wait 30`.
func joinOptionalNumbers(flags *pflag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		name, long := strings.CutPrefix(args[i], "--")
		_, notNumber := strconv.ParseFloat(args[i+1], 64)
		if flag := flags.Lookup(name); long && notNumber == nil && flag != nil && flag.NoOptDefVal != "" && flag.Value.Type() == "float64" {
			args = slices.Replace(args, i, i+2, args[i]+"="+args[i+1])
		}
	}
	return args
}

func (c command) usage() string { return strings.TrimSpace("team " + c.name + " " + c.args) }

func (c command) printHelp(w io.Writer, flags *pflag.FlagSet) {
	fmt.Fprintf(w, "Usage: %s\n\n%s.\n\n", c.usage(), strings.ToUpper(c.summary[:1])+c.summary[1:])
	if help := c.helpText(); help != "" {
		fmt.Fprintf(w, "%s\n\n", help)
	}
	fmt.Fprintf(w, "Flags:\n%s", askcli.FlagHelp(flags))
}

const jsonUsage = "print the result as JSON"

func jsonFlag(flags *pflag.FlagSet) *bool { return flags.Bool("json", false, jsonUsage) }

// onlyJSON is the setup of a command that has no flag but --json.
func onlyJSON(do func(a *app, ctx context.Context, args []string, asJSON bool) error) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		asJSON := jsonFlag(flags)
		return func(ctx context.Context, a *app, args []string) error { return do(a, ctx, args, *asJSON) }
	}
}

// arg returns the argument at i, or "" when it was left out.
func arg(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
