package members

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

// TrustView is how a project's file stands. One that is not there needs no trust, and so has it.
type TrustView struct {
	File     string   `json:"file"`
	Exists   bool     `json:"exists"`
	Trusted  bool     `json:"trusted"`  // it may take effect
	Recorded bool     `json:"recorded"` // the user has said so; a harmless file is trusted without
	Needs    []string `json:"needs"`
	Settings []string `json:"settings"`
}

func viewTrust(t *roster.Trust) TrustView {
	return TrustView{
		File: t.File, Exists: true, Trusted: t.Granted(), Recorded: t.Recorded, Needs: t.Needs, Settings: t.Settings,
	}
}

func (g Group) trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "see what this project's .team/team.json sets, and allow it",
		Long: `A project's roster can run commands as you, so it takes effect only once you have trusted
it, and again after each change. One that only adds policies or instructions, or tightens rules,
needs no trust.
On a terminal this asks first. Without one, giving the command is the answer.`,
	}
	flags := cmd.Flags()
	show := flags.Bool("show", false, "only show the file's settings")
	revoke := flags.Bool("revoke", false, "withdraw all trust from this project")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, _ []string) error {
		if !*show || *revoke {
			if err := g.Place.RefuseToMember("decide what is trusted"); err != nil {
				return err
			}
		}
		repo, err := g.Place.Project(ctx)
		if err != nil {
			return err
		}
		var view TrustView
		if *revoke {
			view, err = g.revokeTrust(g.Rosters.Sources(repo))
		} else {
			view, err = g.trust(g.Rosters.Sources(repo), *show, *asJSON)
		}
		if err != nil || !*asJSON {
			return err
		}
		return g.IO.PrintJSON(view)
	})
	return cmd
}

func (g Group) revokeTrust(sources roster.Sources) (TrustView, error) {
	if err := sources.Revoke(); err != nil {
		return TrustView{}, err
	}
	g.IO.Say("no version of %s is trusted now", sources.ProjectFile())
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

func noFile(sources roster.Sources) TrustView {
	return TrustView{File: sources.ProjectFile(), Trusted: true, Needs: []string{}, Settings: []string{}}
}

func (g Group) trust(sources roster.Sources, onlyShow, asJSON bool) (TrustView, error) {
	t, err := sources.Trust()
	if err != nil {
		return TrustView{}, err
	}
	if t == nil {
		g.IO.Say("there is no %s, so nothing needs trust", sources.ProjectFile())
		return noFile(sources), nil
	}
	// Under --json a person must still see the settings before the question.
	out := g.IO
	if asJSON {
		out = g.IO.OnStderr()
	}
	out.Print("%s sets:\n  %s\n\n", t.File, strings.Join(t.Settings, "\n  "))
	switch {
	case len(t.Needs) == 0:
		out.Print("it needs no trust: it only adds policies or instructions, or tightens rules\n")
	case t.Recorded:
		out.Print("it is already trusted\n")
	case onlyShow:
		out.Print("it is not trusted; to allow it: team trust\n")
	case out.OnTerminal() && !out.Agrees("Its commands will run as you. Trust it?"):
		return TrustView{}, fail.New(fail.Failed, "%s stays untrusted", t.File)
	default:
		if err := t.Record(); err != nil {
			return TrustView{}, err
		}
		out.Print("it is now trusted, until it changes\n")
	}
	return viewTrust(t), nil
}
