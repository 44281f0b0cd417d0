package squads

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/cli/rosters"
	"agent-team/internal/roster"
)

func (g Group) newCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "new ID [flags]",
		Short: "add a squad, or override fields of a bundled one",
		Long: `A LIST has commas. A seat that is left out is filled from the roster's assignment.

  team squad new mobile --owns 'ios/**' --owns 'android/**' --acceptance 'make -C ios test' --keywords ios,android
  team squad new backend-go --project --owns 'services/**' --worker opus`,
	}, func(flags *pflag.FlagSet) rosters.Change {
		var sq roster.Squad
		flags.StringVar(&sq.Charter, "charter", "", "the `TEXT` that its workers are given")
		flags.StringArrayVar(&sq.Owns, "owns", nil, "a `GLOB` of its files; may be repeated")
		flags.StringVar(&sq.Acceptance, "acceptance", "", "the `COMMAND` that proves its part alone")
		flags.StringSliceVar(&sq.Worker, "worker", nil, "who writes its code, as a `LIST` in order of preference")
		flags.StringSliceVar(&sq.Reviewer, "reviewer", nil, "a `LIST` of who verifies it")
		flags.StringSliceVar(&sq.Tester, "tester", nil, "a `LIST` of who answers for its tests")
		flags.StringSliceVar(&sq.Manager, "manager", nil, "a `LIST` of who triages its tickets and decides for it")
		flags.StringSliceVar(&sq.Members, "members", nil, "a `LIST` of who else may take its work")
		flags.StringSliceVar(&sq.Skills, "skills", nil, "a `LIST` of skills for its workers")
		flags.StringSliceVar(&sq.Match.Keywords, "keywords", nil, "a `LIST` of the words of a task that select it")
		flags.StringSliceVar(&sq.Match.Files, "files", nil, "a `LIST` of files that add to its score")
		flags.StringSliceVar(&sq.Match.Extensions, "extensions", nil, "a `LIST` of the extensions that it works on")
		flags.IntVar(&sq.Match.Priority, "priority", 0, "add `N` to its score; below zero, only a pin selects it")
		return func(d *roster.Draft, args []string) error {
			if err := d.AddSquad(args[0], sq); err != nil || sq.Match.Priority != 0 || !flags.Changed("priority") {
				return err
			}
			// A zero is not written with the rest, but is how one lifts a bundled squad's negative priority.
			return d.Set(0, "squads", args[0], "match", "priority")
		}
	}, g.sayAfterEdit)
}

func (g Group) removeCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "remove ID",
		Short: "take a squad out of the file",
		Long:  "Removing an override reveals the squad of the layer below, such as the bundled one.",
	}, rosters.EachName((*roster.Draft).DropSquad), g.sayAfterEdit)
}

// sayAfterEdit says what is not plain from the edit itself.
func (g Group) sayAfterEdit(_ context.Context, r *roster.Roster, verb string, args []string) {
	id := args[0]
	sq, listed := r.Squads[id]
	switch {
	case !listed:
	case verb == "remove":
		g.IO.Say("note: %s is still a squad, from: %s", id, r.From("squads."+id))
	case len(sq.Match.Keywords) == 0 && sq.Match.Priority >= 0:
		g.IO.Say("note: %s has no keywords, so a task must name it; or pin it: team run --squad %s", id, id)
	}
}
