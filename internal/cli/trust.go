package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

// trustView is how a project's file stands. One that is not there needs no trust, and so has it.
type trustView struct {
	File     string   `json:"file"`
	Exists   bool     `json:"exists"`
	Trusted  bool     `json:"trusted"`  // it may take effect
	Recorded bool     `json:"recorded"` // the user has said so; a harmless file is trusted without
	Needs    []string `json:"needs"`
	Settings []string `json:"settings"`
}

func viewTrust(t *roster.Trust) trustView {
	return trustView{File: t.File, Exists: true, Trusted: t.Granted(), Recorded: t.Recorded, Needs: t.Needs, Settings: t.Settings}
}

func (a *app) trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "see what this project's .team/team.json sets, and allow it",
		Long: `A project's roster can run commands as you, so it takes effect only once you have trusted
it, and again after each change. One that only adds policies or tightens rules needs no trust.
On a terminal this asks first. Without one, giving the command is the answer.`,
	}
	flags := cmd.Flags()
	show := flags.Bool("show", false, "only show the file's settings")
	revoke := flags.Bool("revoke", false, "withdraw all trust from this project")
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, _ []string) error {
		if !*show || *revoke {
			if err := a.refuseToMember("decide what is trusted"); err != nil {
				return err
			}
		}
		repo, err := a.project(ctx)
		if err != nil {
			return err
		}
		var view trustView
		if *revoke {
			view, err = a.revokeTrust(a.sources(repo))
		} else {
			view, err = a.trust(a.sources(repo), *show, *asJSON)
		}
		if err != nil || !*asJSON {
			return err
		}
		return a.printJSON(view)
	})
	return cmd
}

func (a *app) revokeTrust(sources roster.Sources) (trustView, error) {
	if err := sources.Revoke(); err != nil {
		return trustView{}, err
	}
	a.say("no version of %s is trusted now", sources.ProjectFile())
	t, broken := sources.Trust()
	if t != nil {
		return viewTrust(t), nil
	}
	view := noFile(sources)
	if broken != nil { // which must not keep the user from withdrawing their trust
		view.Exists, view.Trusted = true, false
	}
	return view, nil
}

func noFile(sources roster.Sources) trustView {
	return trustView{File: sources.ProjectFile(), Trusted: true, Needs: []string{}, Settings: []string{}}
}

func (a *app) trust(sources roster.Sources, onlyShow, asJSON bool) (trustView, error) {
	t, err := sources.Trust()
	if err != nil {
		return trustView{}, err
	}
	if t == nil {
		a.say("there is no %s, so nothing needs trust", sources.ProjectFile())
		return noFile(sources), nil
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
		return trustView{}, fail.New(fail.Failed, "%s stays untrusted", t.File)
	default:
		if err := t.Record(); err != nil {
			return trustView{}, err
		}
		talk.print("it is now trusted, until it changes\n")
	}
	return viewTrust(t), nil
}
