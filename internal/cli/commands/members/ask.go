package members

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/cli/askcli"
	"agent-team/internal/cli/console"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/render"
	"agent-team/internal/roster"
)

func (g Group) askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask SEAT|MEMBER [flags] [--] PROMPT...",
		Short: "send one prompt to a seat or a member, outside any run",
		Long: `The member can only read, unless --work is given. With no prompt, or -, the prompt is stdin.

  team ask plan_auditor "is a queue the right shape for this?"
  git diff | team ask verifier -f - "find the bugs"

Exit status: 0 replied, 1 failed, 2 wrong call or bad roster, 75 rate or usage limit,
77 not logged in or out of credit, 124 timed out, 127 not installed, 130 interrupted.`,
	}
	flags := cmd.Flags()
	var o askcli.Options
	o.AddFlags(flags, "")
	flags.Lookup("channel").Usage += " (default ask-MEMBER)"
	flags.Lookup("model").Usage = "use `MODEL` in place of the member's"
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		return g.ask(ctx, o, flags.Changed("channel"), args)
	})
	return cmd
}

func (g Group) ask(ctx context.Context, o askcli.Options, channelNamed bool, args []string) error {
	asker := askcli.Console{Program: "team", Stdin: g.IO.Stdin, Stdout: g.IO.Stdout, Stderr: g.IO.Stderr}
	if len(args) == 0 {
		return asker.Refuse(o, fail.Usage("no seat or member was named").Hint("see who there is: team roster show"))
	}
	r, err := g.Rosters.Load(ctx)
	if _, untrusted := errors.AsType[*roster.Untrusted](err); untrusted {
		return asker.Refuse(o, err)
	}
	if err != nil {
		return asker.Refuse(o, fail.Usage("%w", err).Hint("see: team roster check"))
	}
	pick, err := g.pickFor(ctx, r, args[0], o.Work)
	if err != nil {
		return asker.Refuse(o, err)
	}
	if pick.Fallback != "" {
		asker.Notice(pick.Fallback)
	}
	member, words := pick.Member, args[1:]
	own := "ask-" + member.Name
	if !channelNamed {
		o.Channel = own
	}
	if o.Inquires() {
		if member.External() {
			return fail.Usage("%s is an external member, and keeps its own channels", member.Name).
				Hint("give the flag to its command")
		}
		return asker.Inquire(g.Place.Home, member.Backend(), o, words)
	}

	console.ReleaseSignals() // the console catches them again once it has read stdin
	return asker.Ask(ctx, o, words, func(ctx context.Context, call channel.Call) (backend.Reply, error) {
		// Sent with every prompt: the policies may have changed, and an external member may have forgotten them.
		prompt, err := render.Text("ask", struct {
			Policies, Instructions []string
			Prompt                 string
		}{r.Policies, r.Instructions.For(args[0]), call.Prompt})
		if err != nil {
			return backend.Reply{}, err
		}
		call.Prompt, call.Default = prompt, call.Channel == own
		o.Limit(&call.Request, g.Place.Home, r.Rules, member.Writable)
		if call.Confine != nil {
			call.Confine.Network = agent.Network(r.Rules.Network, member.Network)
		}
		return agent.Ask(ctx, g.Place.Home, member, agent.Call{Call: call, Task: "ask"})
	})
}

// pickFor finds who answers to name. When nobody can, the error has the class of the first
// member's error, so that the exit code is the one that its wrapper would have given.
func (g Group) pickFor(ctx context.Context, r *roster.Roster, name string, work bool) (roster.Pick, error) {
	staff, check := roster.Staff{Roster: r}, agent.NewChecker(ctx, r.Members, g.Place.Env, g.Place.Dir).Trouble
	var first *backend.Error
	// A member has no stand-in, so checking it would only cost a process: the call itself reports the same error.
	if _, isMember := r.Member(name); !isMember || len(r.Assignment[name]) > 0 {
		staff.Unavailable = func(m roster.Member) string {
			err := cmp.Or(lacksCommand(m, work), check(m))
			if err == nil {
				return ""
			}
			if first == nil {
				first, _ = errors.AsType[*backend.Error](err)
			}
			return err.Error()
		}
	}
	pick, err := staff.Seat(name)
	switch {
	case ctx.Err() != nil:
		return pick, backend.Errorf(backend.Interrupted, "interrupted")
	case err == nil:
		return pick, nil
	case first != nil:
		return pick, &backend.Error{Class: first.Class, Message: err.Error(), Hint: first.Hint}
	default:
		return pick, fail.Usage("%w", err).Hint("see who there is: team roster show")
	}
}

func lacksCommand(m roster.Member, work bool) error {
	switch {
	case m.External() && work && m.Invoke.Worker == "":
		return errors.New("has no worker command")
	case m.External() && !work && m.Invoke.Consult == "":
		return errors.New("has no consult command")
	}
	return nil
}
