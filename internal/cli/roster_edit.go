package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

// rosterChange makes the edit that a command's arguments ask for.
type rosterChange func(d *roster.Draft, args []string) error

// rosterEditor completes a command that edits a team.json and needs at least minArgs arguments.
func rosterEditor(c command, minArgs int, setup func(*pflag.FlagSet) rosterChange) command {
	c.help += "\n\nComments and layout are kept, and nothing is written unless the result is valid."
	c.setup = func(flags *pflag.FlagSet) action {
		change := setup(flags)
		project := flags.Bool("project", false, "edit this project's .team/team.json, not the home's")
		asJSON := jsonFlag(flags)
		return func(ctx context.Context, a *app, args []string) error {
			if len(args) < minArgs {
				return fail.Usage("an argument is missing").Hint("usage: %s", c.usage())
			}
			edited, err := a.editRoster(ctx, *project, func(d *roster.Draft) error { return change(d, args) })
			switch {
			case err != nil:
				return err
			case *asJSON:
				err = a.printJSON(edited)
			case edited.Changed:
				a.print("changed %s\n", edited.File)
			default:
				a.print("nothing to change in %s\n", edited.File)
			}
			a.sayAfterEdit(ctx, c.name, args)
			return err
		}
	}
	return c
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
func (a *app) sayAfterEdit(ctx context.Context, command string, args []string) {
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
	family, verb, _ := strings.Cut(command, " ")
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

func rosterRemoveCommand() command {
	return rosterEditor(command{
		name: "roster remove", args: "MEMBER", maxArgs: 1, summary: "take a member out of the file, and out of its seats",
	}, 1, eachName((*roster.Draft).Drop))
}

func rosterEnableCommand() command {
	return rosterEditor(command{
		name: "roster enable", args: "MEMBER...", maxArgs: anyArgs, summary: "let a member take calls, such as codex, gemini or grok",
		help: "A member is sent your code, so enabling another vendor's shares it with that company.",
	}, 1, eachName(func(d *roster.Draft, name string) error { return d.Enable(name, true) }))
}

func rosterDisableCommand() command {
	return rosterEditor(command{
		name: "roster disable", args: "MEMBER...", maxArgs: anyArgs, summary: "bench a member; its seats fall back to others",
	}, 1, eachName(func(d *roster.Draft, name string) error { return d.Enable(name, false) }))
}

func rosterAssignCommand() command {
	return rosterEditor(command{
		name: "roster assign", args: "SEAT MEMBER...", maxArgs: anyArgs, summary: "give a seat to members, in order of preference",
		help: `The seats are orchestrator, planner, plan_auditor, executor.hard, executor.default,
executor.trivial, executor (all three), verifier and reconciler. Any other name makes a seat for team ask.

  team roster assign verifier codex opus`,
	}, 2, func(*pflag.FlagSet) rosterChange {
		return func(d *roster.Draft, args []string) error {
			return d.Assign(args[0], nameList(args[1:]))
		}
	})
}
