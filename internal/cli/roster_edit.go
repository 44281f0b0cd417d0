package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

// rosterChange makes the edit that a command's arguments ask for.
type rosterChange func(d *roster.Draft, args []string) error

// rosterEditor completes a command that edits a team.json, and needs every argument of its Use line.
func (a *app) rosterEditor(cmd *cobra.Command, setup func(*pflag.FlagSet) rosterChange) *cobra.Command {
	const promise = "Comments and layout are kept, and nothing is written unless the result is valid."
	cmd.Long = joinFilled("\n\n", cmd.Long, promise)
	change := setup(cmd.Flags())
	project := cmd.Flags().Bool("project", false, "edit this project's .team/team.json, not the home's")
	return withJSON(func(ctx context.Context, args []string, asJSON bool) error {
		if len(args) < len(placeholders(cmd)) {
			return fail.Usage("an argument is missing").Hint("usage: %s", cmd.UseLine())
		}
		edited, err := a.editRoster(ctx, *project, func(d *roster.Draft) error { return change(d, args) })
		switch {
		case err != nil:
			return err
		case asJSON:
			err = a.printJSON(edited)
		case edited.Changed:
			a.print("changed %s\n", edited.File)
		default:
			a.print("nothing to change in %s\n", edited.File)
		}
		a.sayAfterEdit(ctx, cmd.Parent().Name(), cmd.Name(), args)
		return err
	}, cmd)
}

// editRoster changes the home's team.json, or the project's.
func (a *app) editRoster(ctx context.Context, project bool, change func(*roster.Draft) error) (roster.Edited, error) {
	if err := a.refuseToMember("edit the roster"); err != nil {
		return roster.Edited{}, err
	}
	if !project {
		return a.sources(nil).Edit(roster.HomeLayer, change)
	}
	repo, err := a.project(ctx)
	if err != nil {
		return roster.Edited{}, err
	}
	sources := a.sources(repo)
	edited, err := sources.Edit(roster.ProjectLayer, change)
	if !errors.Is(err, roster.ErrBundled) {
		return edited, err
	}
	if _, err := sources.Edit(roster.HomeLayer, (*roster.Draft).SpellOut); err != nil {
		return edited, err
	}
	a.say("listed the bundled members in %s, so that they stay beside the project's", a.home.Roster())
	return sources.Edit(roster.ProjectLayer, change)
}

// sayAfterEdit tells the user when the roster here is not what the edit would make them expect.
func (a *app) sayAfterEdit(ctx context.Context, family, verb string, args []string) {
	r, err := a.roster(ctx)
	if err == nil {
		err = roster.Staff{Roster: r, Hosted: true}.Check()
	}
	if err != nil {
		a.say("warning: a run cannot start here: %v", err)
		a.sayEach("hint", fail.Hints(err))
		return
	}
	a.sayEach("warning", r.Warnings)
	if family == "squad" {
		a.sayAfterSquadEdit(r, verb, args[0])
		return
	}
	if family == "pipeline" {
		if _, listed := r.Pipelines[args[0]]; listed && verb == "remove" {
			a.say("note: %s is still a pipeline, from: %s", args[0], r.From("pipelines."+args[0]))
		}
		return
	}
	for _, name := range args {
		m, listed := r.Member(name)
		switch {
		case !listed:
		case verb == "remove":
			a.say("note: %s is still a member, from: %s", name, r.From("members."+name))
		case verb == "disable" && m.IsEnabled(), verb == "enable" && !m.IsEnabled():
			a.say("note: this project's file says otherwise about %s; to change that, add --project", name)
		case verb == "assign" && !m.IsEnabled():
			a.say("hint: %s is disabled: team roster enable %s", name, name)
		case (verb == "add" || verb == "enable") && !r.Assignment.Seats(name):
			a.say("hint: no seat names %s; to give it one: team roster assign verifier %s", name, name)
		}
	}
}

// eachName is the change of a command that takes names and no flags of its own.
func eachName(change func(d *roster.Draft, name string) error) func(*pflag.FlagSet) rosterChange {
	return func(*pflag.FlagSet) rosterChange {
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

func (a *app) rosterRemoveCommand() *cobra.Command {
	return a.rosterEditor(&cobra.Command{
		Use:   "remove MEMBER",
		Short: "take a member out of the file, and out of its seats",
	}, eachName((*roster.Draft).Drop))
}

func (a *app) rosterEnableCommand() *cobra.Command {
	return a.rosterEditor(&cobra.Command{
		Use:   "enable MEMBER...",
		Short: "let a member take calls, such as codex, gemini or grok",
		Long:  "A member is sent your code, so enabling another vendor's shares it with that company.",
	}, eachName(func(d *roster.Draft, name string) error { return d.Enable(name, true) }))
}

func (a *app) rosterDisableCommand() *cobra.Command {
	return a.rosterEditor(&cobra.Command{
		Use:   "disable MEMBER...",
		Short: "bench a member; its seats fall back to others",
	}, eachName(func(d *roster.Draft, name string) error { return d.Enable(name, false) }))
}

func (a *app) rosterAssignCommand() *cobra.Command {
	return a.rosterEditor(&cobra.Command{
		Use:   "assign SEAT MEMBER...",
		Short: "give a seat to members, in order of preference",
		Long: `The seats are orchestrator, planner, plan_auditor, executor.hard, executor.default,
executor.trivial, executor (all three), verifier and reconciler. Any other name makes a seat for team ask.

  team roster assign verifier codex opus`,
	}, func(*pflag.FlagSet) rosterChange {
		return func(d *roster.Draft, args []string) error {
			return d.Assign(args[0], nameList(args[1:]))
		}
	})
}
