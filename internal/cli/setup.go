package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/install"
	"agent-team/internal/fail"
)

func (a *app) skillCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "skill", Short: "copy the team skill to where agent CLIs read it"}
	remove := cmd.Flags().Bool("remove", false, "remove the copies, unless they were edited")
	cmd.RunE = func(*cobra.Command, []string) error {
		places, err := install.Locate(a.home, a.state, a.env)
		if err != nil {
			return err
		}
		if *remove {
			return a.removeSkill(places)
		}
		return a.installSkill(places)
	}
	return cmd
}

func (a *app) permissionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "permissions",
		Short: "offer the rules that let /team run in Claude Code without prompts",
		Long:  "It shows the rules, and changes nothing without a yes on a terminal or --yes.",
	}
	yes := cmd.Flags().Bool("yes", false, "add the rules without asking")
	cmd.RunE = func(*cobra.Command, []string) error { return a.offerPermissions(*yes) }
	return cmd
}

// installSkill goes on after a failure, since the other folder may be the one that this user's agent reads.
func (a *app) installSkill(places install.Places) (failures error) {
	for _, dir := range places.SkillDirs() {
		backup, err := places.InstallSkill(dir)
		if backup != "" {
			a.print("kept the earlier %s as %s\n", dir, backup)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("install the skill in %s: %w", dir, err))
			continue
		}
		a.print("installed the skill in %s\n", dir)
	}
	return failures
}

func (a *app) removeSkill(places install.Places) (failures error) {
	// Backwards, so that a link goes while its target can still say whose it is.
	for _, dir := range slices.Backward(places.SkillDirs()) {
		switch found, err := places.RemoveSkill(dir); {
		case err != nil:
			failures = errors.Join(failures, fmt.Errorf("remove the skill in %s: %w", dir, err))
		case found.Ours():
			a.print("removed %s\n", dir)
		case found == install.Edited:
			a.print("left %s, which was edited after it was installed\n", dir)
		}
	}
	return failures
}

func (a *app) offerPermissions(yes bool) error {
	places, err := install.Locate(a.home, a.state, a.env)
	if err != nil {
		return err
	}
	lacking, err := places.Lacking()
	if err != nil {
		return fail.New(fail.Failed, "%w", err).Hint("nothing was changed; correct the file, then run: team setup permissions")
	}
	if lacking.Empty() {
		a.print("%s already has the rules for /team\n", places.Settings())
		return nil
	}
	a.print("\nTo run /team without a prompt at each step, Claude Code needs these under \"permissions\"\nin %s:\n", places.Settings())
	if err := a.printJSON(lacking); err != nil {
		return err
	}
	a.print("They hold in every session. A run's tests and team exec run any command, so these rules\nlet Claude Code do that without asking.\n")
	if !yes && !a.agrees("Add them?") {
		a.print("the settings are unchanged; to add the rules later: team setup permissions --yes\n\n")
		return nil
	}
	backup, err := places.Grant(lacking)
	if err != nil {
		return err
	}
	if backup != "" {
		a.print("kept the earlier settings as %s\n", backup)
	}
	a.print("added the rules to %s\n\n", places.Settings())
	return nil
}

// onTerminal reports whether a person can see a question and type.
func (a *app) onTerminal() bool { return isTerminal(a.stdin) && isTerminal(a.stdout) }

// agrees asks a person. Without one, the answer is no.
func (a *app) agrees(question string) bool {
	if !a.onTerminal() {
		return false
	}
	releaseSignals()
	a.print("%s [y/N] ", question)
	line, _ := bufio.NewReader(a.stdin).ReadString('\n') // the end of input is a no
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line)))
}
