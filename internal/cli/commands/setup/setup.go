// Package setup has the steps of install.sh that need the embedded skill, a JSON parser or the roster.
package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"agent-team/internal/agent/backend"
	"agent-team/internal/cli/console"
	"agent-team/internal/cli/doctor"
	"agent-team/internal/cli/install"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
)

// Group is what these commands use.
type Group struct {
	IO      console.Console
	Place   lookup.Place
	Rosters rosters.Files
	// Enable runs team roster enable.
	Enable func(ctx context.Context, member string) error
}

// Commands returns them in the order of the help.
func (g Group) Commands() []*cobra.Command {
	return []*cobra.Command{usage.Family("setup", "take a step of install.sh",
		g.skillCommand(), g.permissionsCommand(), g.vendorsCommand(),
	)}
}

func (g Group) skillCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "skill", Short: "copy the team skill to where agent CLIs read it"}
	remove := cmd.Flags().Bool("remove", false, "remove the copies, unless they were edited")
	cmd.RunE = func(*cobra.Command, []string) error {
		places, err := install.Locate(g.Place.Home, g.Place.State, g.Place.Env)
		if err != nil {
			return err
		}
		if *remove {
			return g.removeSkill(places)
		}
		return g.installSkill(places)
	}
	return cmd
}

func (g Group) permissionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "permissions",
		Short: "offer the rules that let /team run in Claude Code without prompts",
		Long:  "It shows the rules, and changes nothing without a yes on a terminal or --yes.",
	}
	yes := cmd.Flags().Bool("yes", false, "add the rules without asking")
	cmd.RunE = func(*cobra.Command, []string) error { return g.offerPermissions(*yes) }
	return cmd
}

// installSkill goes on after a failure, since the other folder may be the one that this user's agent reads.
func (g Group) installSkill(places install.Places) (failures error) {
	for _, dir := range places.SkillDirs() {
		backup, err := places.InstallSkill(dir)
		if backup != "" {
			g.IO.Print("kept the earlier %s as %s\n", dir, backup)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("install the skill in %s: %w", dir, err))
			continue
		}
		g.IO.Print("installed the skill in %s\n", dir)
	}
	return failures
}

func (g Group) removeSkill(places install.Places) (failures error) {
	// Backwards, so that a link goes while its target can still say whose it is.
	for _, dir := range slices.Backward(places.SkillDirs()) {
		switch found, err := places.RemoveSkill(dir); {
		case err != nil:
			failures = errors.Join(failures, fmt.Errorf("remove the skill in %s: %w", dir, err))
		case found.Ours():
			g.IO.Print("removed %s\n", dir)
		case found == install.Edited:
			g.IO.Print("left %s, which was edited after it was installed\n", dir)
		}
	}
	return failures
}

func (g Group) offerPermissions(yes bool) error {
	places, err := install.Locate(g.Place.Home, g.Place.State, g.Place.Env)
	if err != nil {
		return err
	}
	if backend.InHostSandbox(g.Place.Env) {
		return fail.New(fail.Failed, "%s, and only you can change its settings", backend.HostSandboxCause).Hint(backend.HostSandboxHint)
	}
	if err := g.offerRules(places, yes); err != nil || !places.Sandboxed(g.Place.Env, g.Place.Dir) {
		return err
	}
	g.IO.Print("Claude Code runs its commands in a sandbox, where team has neither your logins nor the network.\n"+
		"/team needs %q under sandbox.excludedCommands in %s.\n"+
		"Members, tests and team exec then run outside that sandbox, with the network, and confined by team alone.\n",
		install.Unsandboxed, places.Settings())
	if !yes && !g.IO.Agrees("Add it?") {
		g.IO.Print("the sandbox is unchanged; to add it later: team setup permissions\n\n")
		return nil
	}
	return g.grant(places, install.Permissions{Unsandboxed: []string{install.Unsandboxed}}, "it")
}

func (g Group) offerRules(places install.Places, yes bool) error {
	lacking, err := places.Lacking()
	if err != nil {
		return fail.New(fail.Failed, "%w", err).
			Hint("nothing was changed; correct the file, then run: team setup permissions")
	}
	if lacking.Empty() {
		g.IO.Print("%s already has the rules for /team\n", places.Settings())
		return nil
	}
	g.IO.Print("\nTo run /team without a prompt at each step, Claude Code "+
		"needs these under \"permissions\"\nin %s:\n", places.Settings())
	if err := g.IO.PrintJSON(lacking); err != nil {
		return err
	}
	g.IO.Print("They hold in every session. A run's tests and team exec run any command, so these rules\n" +
		"let Claude Code do that without asking.\n")
	if !yes && !g.IO.Agrees("Add them?") {
		g.IO.Print("the settings are unchanged; to add the rules later: team setup permissions --yes\n\n")
		return nil
	}
	return g.grant(places, lacking, "the rules")
}

func (g Group) grant(places install.Places, entries install.Permissions, what string) error {
	backup, err := places.Grant(entries)
	if err != nil {
		return err
	}
	if backup != "" {
		g.IO.Print("kept the earlier settings as %s\n", backup)
	}
	g.IO.Print("added %s to %s\n\n", what, places.Settings())
	return nil
}

// vendorsCommand has no --yes: a script that means to share code with a company names it, with `team roster enable`.
func (g Group) vendorsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vendors",
		Short: "offer to enable each other vendor's agent CLI that is installed",
		Long:  "It says where your code would go, and changes nothing without a yes on a terminal.",
	}
	cmd.RunE = usage.WithContext(func(ctx context.Context, _ []string) error { return g.offerVendors(ctx) })
	return cmd
}

// offerVendors leaves the project's roster out: the choice is the user's, for every project.
func (g Group) offerVendors(ctx context.Context) error {
	r, err := g.Rosters.LoadFor(nil)
	if err != nil {
		return err
	}
	for _, offer := range doctor.Offers(r, g.Place.Env) {
		g.IO.Print("%s\n", offer)
		if !g.IO.Agrees("Enable " + offer.Member + "?") {
			g.IO.Print("%s stays disabled; to enable it later: %s\n\n", offer.Member, offer.Command())
		} else if err := g.Enable(ctx, offer.Member); err != nil {
			return err
		}
	}
	return nil
}
