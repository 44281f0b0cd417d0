package start

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

// InitResult is what team init --json prints.
type InitResult struct {
	roster.Edited
	Trusted  bool        `json:"trusted"`
	Commands []initEntry `json:"commands"`
	Notes    []string    `json:"notes"`
}

func (g Group) initCommand() *cobra.Command {
	return usage.WithJSON(g.init, &cobra.Command{
		Use:   "init",
		Short: "find this project's setup, tests and checks, try them and save them",
		Long: `It reads the project's manifests, task files and CI, in sub-folders too. Where those hold tests or CI
that it does not know, one read-only call has a member propose commands. Each command is run in a fresh
worktree, so this runs the project's own code and installers. Those that work go into .team/team.json,
which is then trusted. What the file says already stays. Without that file, each run finds the same.

Tests work if they run to their end, even when some fail. A check that does not pass is skipped.
It exits 1 when a setup or a test command does not work, or none was found.`,
	})
}

func (g Group) init(ctx context.Context, _ []string, asJSON bool) error {
	result, err := g.initProject(ctx)
	if err != nil {
		return err
	}
	if !asJSON {
		g.printInit(result)
	} else if err := g.IO.PrintJSON(result); err != nil {
		return err
	}
	return result.failure()
}

func (g Group) initProject(ctx context.Context) (*InitResult, error) {
	if err := g.Place.RefuseToMember("set up the project"); err != nil {
		return nil, err
	}
	repo, err := g.Place.Project(ctx)
	if err != nil {
		return nil, err
	}
	team, err := g.Rosters.LoadFor(repo) // which refuses an untrusted file before anything is run
	if err != nil {
		return nil, err
	}
	sources := g.Rosters.Sources(repo)
	result := &InitResult{Commands: []initEntry{}, Notes: []string{}}
	result.File = sources.ProjectFile()
	if err := g.proveProject(ctx, repo, team, result); err != nil {
		return nil, err
	}
	if setup, gates := result.proved(setupKey), result.proved(gatesKey); len(setup)+len(gates) > 0 {
		result.Edited, err = sources.Edit(roster.ProjectLayer, func(d *roster.Draft) error {
			err := d.AddCommands(ownCommands(d.Roster, setupKey), setup, strings.Split(setupKey, ".")...)
			if err != nil {
				return err
			}
			return d.AddCommands(ownCommands(d.Roster, gatesKey), gates, strings.Split(gatesKey, ".")...)
		})
		if err != nil {
			return nil, err
		}
	}
	trust, err := sources.Trust()
	result.Trusted = trust != nil && trust.Granted()
	return result, err
}

func (g Group) printInit(r *InitResult) {
	for _, c := range r.Commands {
		kind := map[string]string{setupKey: "setup", gatesKey: "gate"}[c.Key]
		g.IO.Print("%-7s %-5s  %s\n", c.Status, kind, c.command())
		if c.Reason != "" {
			g.IO.Print("    %s\n", strings.ReplaceAll(strings.TrimSpace(c.Reason+"\n"+c.Output), "\n", "\n    "))
		}
	}
	g.IO.SayEach("note", r.Notes)
	switch {
	case r.Changed && r.Trusted:
		g.IO.Print("wrote and trusted %s; commit it to share it\n", r.File)
	case r.Changed:
		g.IO.Print("wrote %s, which something else changed meanwhile; see what it sets: team trust\n", r.File)
	case r.failure() == nil:
		g.IO.Print("nothing to change in %s\n", r.File)
	}
}

func (r *InitResult) failure() error {
	var failed []string
	for _, c := range r.Commands {
		if c.Status == initFailed {
			failed = append(failed, c.Run)
		}
	}
	switch {
	case len(failed) > 0:
		return fail.New(fail.Failed, "failed in a fresh worktree, and so not added: %s", strings.Join(failed, "; ")).
			Hint("mend that, then: team init").Hint("ignored files that it needs, such as .env, go in project.copy")
	case !slices.ContainsFunc(r.Commands, func(c initEntry) bool { return c.Status != initSkipped }):
		return fail.New(fail.Failed, "found no tests or checks that work here; nothing was written").
			Hint(`put {"project": {"gates": {"integration": "YOUR COMMAND"}}} in %s, then: team trust`, r.File)
	default:
		return nil
	}
}
