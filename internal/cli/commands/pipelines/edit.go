package pipelines

import (
	"context"

	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func (g Group) newCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "new NAME STAGE...",
		Short: "add a pipeline, or override a bundled one",
		Long: `A STAGE is a role or, where no role has that name, another pipeline.

  team pipeline new fix programmer code-reviewer --loop programmer:code-reviewer --require-pass`,
	}, func(flags *pflag.FlagSet) rosters.Change {
		var p roster.Pipeline
		var loop roster.Loop
		flags.StringVar(&p.Description, "description", "", "`TEXT` that says what it is for")
		flags.StringSliceVar(&p.Tags, "tag", nil, "list it under `TAG`")
		span := flags.String("loop", "", "repeat the stages `FROM:UNTIL` until the last of them passes the work")
		rounds := flags.Int("max-iterations", 3, "give the loop `N` rounds at most")
		flags.BoolVar(&loop.RequirePass, "require-pass", false, "apply nothing unless the review passed")
		return func(d *roster.Draft, args []string) error {
			for _, name := range usage.NameList(args[1:]) {
				stage := roster.Stage{Role: name}
				if _, isRole := d.Roster.Roles[name]; !isRole && slices.Contains(d.Roster.PipelineNames(), name) {
					stage = roster.Stage{Pipeline: name}
				}
				p.Stages = append(p.Stages, stage)
			}
			if from, until, _ := strings.Cut(*span, ":"); *span != "" {
				loop.From, loop.Until, loop.MaxIterations = roster.StageRef(from), roster.StageRef(until), rounds
				p.Loop = &loop
			} else if loop.RequirePass || flags.Changed("max-iterations") {
				return fail.Usage("--require-pass and --max-iterations need --loop")
			}
			return d.AddPipeline(args[0], p)
		}
	}, g.sayAfterEdit)
}

func (g Group) removeCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "remove NAME",
		Short: "take a pipeline out of the file",
	}, rosters.EachName((*roster.Draft).DropPipeline), g.sayAfterEdit)
}

// sayAfterEdit says when a pipeline that was removed is still set by another layer.
func (g Group) sayAfterEdit(_ context.Context, r *roster.Roster, verb string, args []string) {
	if _, listed := r.Pipelines[args[0]]; listed && verb == "remove" {
		g.IO.Say("note: %s is still a pipeline, from: %s", args[0], r.From("pipelines."+args[0]))
	}
}
