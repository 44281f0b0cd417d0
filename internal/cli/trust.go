package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func trustCommand() command {
	return command{
		name: "trust", summary: "see what this project's .team/team.json sets, and allow it",
		help: `A project's roster can run commands as you, so it takes effect only once you have trusted
it, and again after each change. One that only adds policies or tightens rules needs no trust.
On a terminal this asks first. Without one, giving the command is the answer.`,
		setup: func(flags *pflag.FlagSet) action {
			show := flags.Bool("show", false, "only show the file's settings")
			revoke := flags.Bool("revoke", false, "withdraw all trust from this project")
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, _ []string) error {
				if !*show || *revoke {
					if err := a.refuseToMember("decide what is trusted"); err != nil {
						return err
					}
				}
				repo, err := a.project(ctx)
				if err != nil {
					return err
				}
				sources := a.sources(repo)
				if *revoke {
					if err := sources.Revoke(); err != nil {
						return err
					}
					a.say("no version of %s is trusted now", sources.ProjectFile())
					return nil
				}
				return a.trust(sources, *show, *asJSON)
			}
		},
	}
}

func (a *app) trust(sources roster.Sources, onlyShow, asJSON bool) error {
	t, err := sources.Trust()
	if err != nil {
		return err
	}
	if t == nil {
		a.say("there is no %s, so nothing needs trust", sources.ProjectFile())
		return nil
	}
	// Under --json a person must still see the settings before the question.
	talk := *a
	if asJSON {
		talk.stdout = a.stderr
	}
	talk.print("%s sets:\n  %s\n\n", t.File, strings.Join(t.Settings, "\n  "))
	switch {
	case len(t.Needs) == 0:
		talk.print("it needs no trust: it only adds policies or tightens rules\n")
	case t.Recorded:
		talk.print("it is already trusted\n")
	case onlyShow:
		talk.print("it is not trusted; to allow it: team trust\n")
	case talk.onTerminal() && !talk.agrees("Its commands will run as you. Trust it?"):
		return fail.New(fail.Failed, "%s stays untrusted", t.File)
	default:
		if err := t.Record(); err != nil {
			return err
		}
		talk.print("it is now trusted, until it changes\n")
	}
	if asJSON {
		return a.printJSON(t)
	}
	return nil
}
