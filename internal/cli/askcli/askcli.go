// Package askcli is the command line that every NAME-ask wrapper shares.
//
// Main is a whole wrapper. A command with other flags of its own declares
// these with Options.AddFlags and makes the call with Console.Ask.
package askcli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/fail"
	"agent-team/internal/home"
	"agent-team/internal/version"
)

const help = `Usage: %[1]s [flags] [--] PROMPT...

Sends a prompt to %[2]s and prints the reply. The agent can only read, unless
--work is given. With no prompt, or -, the prompt is stdin.

  %[1]s "what does this repository do?"
  git diff | %[1]s -c review -f - "find the bugs"
  %[1]s -c fix -w -d ~/src/app "make the tests pass"

Flags:
%[3]s
Exit status: 0 replied, 1 failed, 2 wrong call, 75 rate or usage limit, 77 not
logged in or out of credit, 124 timed out, 127 %[2]s not installed, 130 interrupted.
`

// Main runs the wrapper named program over b, and returns its exit code.
func Main(program string, b backend.Backend, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return fail.Report(stderr, program, run(Console{program, stdin, stdout, stderr}, b, args))
}

func run(c Console, b backend.Backend, args []string) error {
	o := Options{MaxChars: backend.MaxChars(b)}
	flags := pflag.NewFlagSet(c.Program, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	var agent string
	generic, takesAgent := b.(backend.Generic)
	if takesAgent {
		flags.StringVar(&agent, "agent", "",
			"start the agent with `COMMAND`, such as 'opencode acp'; a channel remembers it")
	}
	o.AddFlags(flags, channel.DefaultName(b.Name()))
	showVersion := flags.Bool("version", false, "print the version")
	showHelp := flags.BoolP("help", "h", false, "print this help")
	if err := flags.Parse(args); err != nil {
		return fail.Usage("%w", err).
			Hint("put -- before a prompt that has words starting with -; see %s --help", c.Program)
	}
	switch {
	case *showHelp:
		return c.print(fmt.Sprintf(help, c.Program, b.Name(), FlagHelp(flags)))
	case *showVersion:
		return c.print(c.Program + " " + version.String() + "\n")
	}

	if takesAgent {
		b = generic.WithAgent(agent)
	}
	h, err := home.Find()
	switch {
	case err != nil:
		return err
	case o.Inquires():
		return c.Inquire(h, b.Name(), o, flags.Args())
	}
	send := func(ctx context.Context, call channel.Call) (backend.Reply, error) {
		if err := o.limitByHome(&call.Request, h); err != nil {
			return backend.Reply{}, err
		}
		return channel.Ask(ctx, h, b, call)
	}
	return c.Ask(context.Background(), o, flags.Args(), send)
}
