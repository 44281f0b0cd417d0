package rosters

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

// Change makes the edit that a command's arguments ask for.
type Change func(d *roster.Draft, args []string) error

// Notes says what the roster after an edit has that the user would not expect. verb is the command's name.
type Notes func(ctx context.Context, r *roster.Roster, verb string, args []string)

// EditCommand completes a command that edits a team.json, and needs every argument of its Use line.
func (f Files) EditCommand(cmd *cobra.Command, setup func(*pflag.FlagSet) Change, notes Notes) *cobra.Command {
	const promise = "Comments and layout are kept, and nothing is written unless the result is valid."
	cmd.Long = console.JoinFilled("\n\n", cmd.Long, promise)
	change := setup(cmd.Flags())
	project := cmd.Flags().Bool("project", false, "edit this project's .team/team.json, not the home's")
	return usage.WithJSON(func(ctx context.Context, args []string, asJSON bool) error {
		if len(args) < len(usage.Placeholders(cmd)) {
			return fail.Usage("an argument is missing").Hint("usage: %s", cmd.UseLine())
		}
		edited, err := f.edit(ctx, *project, func(d *roster.Draft) error { return change(d, args) })
		switch {
		case err != nil:
			return err
		case asJSON:
			err = f.io.PrintJSON(edited)
		case edited.Changed:
			f.io.Print("changed %s\n", edited.File)
		default:
			f.io.Print("nothing to change in %s\n", edited.File)
		}
		if r := f.checkEdited(ctx); r != nil {
			notes(ctx, r, cmd.Name(), args)
		}
		return err
	}, cmd)
}

// edit changes the home's team.json, or the project's.
func (f Files) edit(ctx context.Context, project bool, change func(*roster.Draft) error) (roster.Edited, error) {
	if err := f.place.RefuseToMember("edit the roster"); err != nil {
		return roster.Edited{}, err
	}
	if !project {
		return f.Sources(nil).Edit(roster.HomeLayer, change)
	}
	repo, err := f.place.Project(ctx)
	if err != nil {
		return roster.Edited{}, err
	}
	sources := f.Sources(repo)
	edited, err := sources.Edit(roster.ProjectLayer, change)
	if !errors.Is(err, roster.ErrBundled) {
		return edited, err
	}
	if _, err := sources.Edit(roster.HomeLayer, (*roster.Draft).SpellOut); err != nil {
		return edited, err
	}
	f.io.Say("listed the bundled members in %s, so that they stay beside the project's", f.place.Home.Roster())
	return sources.Edit(roster.ProjectLayer, change)
}

// EachName is the change of a command that takes names and no flags of its own.
func EachName(change func(d *roster.Draft, name string) error) func(*pflag.FlagSet) Change {
	return func(*pflag.FlagSet) Change {
		return func(d *roster.Draft, names []string) error {
			for _, name := range names {
				if err := change(d, name); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// checkEdited returns the roster as it now is here, or says why no run could start with it and returns nil.
func (f Files) checkEdited(ctx context.Context) *roster.Roster {
	r, err := f.Load(ctx)
	if err == nil {
		err = roster.Staff{Roster: r, Hosted: true}.Check()
	}
	if err != nil {
		f.io.Say("warning: a run cannot start here: %v", err)
		f.io.SayEach("hint", fail.Hints(err))
		return nil
	}
	f.io.SayEach("warning", r.Warnings)
	return r
}
