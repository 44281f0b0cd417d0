package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func (a *app) pipelineNewCommand() *cobra.Command {
	return a.rosterEditor(&cobra.Command{
		Use:   "new NAME STAGE...",
		Short: "add a pipeline, or override a bundled one",
		Long: `A STAGE is a role or, where no role has that name, another pipeline.

  team pipeline new fix programmer code-reviewer --loop programmer:code-reviewer --require-pass`,
	}, func(flags *pflag.FlagSet) rosterChange {
		var p roster.Pipeline
		var loop roster.Loop
		flags.StringVar(&p.Description, "description", "", "`TEXT` that says what it is for")
		flags.StringSliceVar(&p.Tags, "tag", nil, "list it under `TAG`")
		span := flags.String("loop", "", "repeat the stages `FROM:UNTIL` until the last of them passes the work")
		rounds := flags.Int("max-iterations", 3, "give the loop `N` rounds at most")
		flags.BoolVar(&loop.RequirePass, "require-pass", false, "apply nothing unless the review passed")
		return func(d *roster.Draft, args []string) error {
			for _, name := range nameList(args[1:]) {
				stage := roster.Stage{Role: name}
				if _, isRole := d.Roster.Roles[name]; !isRole && slices.Contains(d.Roster.PipelineNames(), name) {
					stage = roster.Stage{Pipeline: name}
				}
				p.Stages = append(p.Stages, stage)
			}
			if from, until, _ := strings.Cut(*span, ":"); *span != "" {
				loop.From, loop.Until, loop.MaxIterations, p.Loop = roster.StageRef(from), roster.StageRef(until), rounds, &loop
			} else if loop.RequirePass || flags.Changed("max-iterations") {
				return fail.Usage("--require-pass and --max-iterations need --loop")
			}
			return d.AddPipeline(args[0], p)
		}
	})
}

func (a *app) pipelineRemoveCommand() *cobra.Command {
	return a.rosterEditor(&cobra.Command{
		Use:   "remove NAME",
		Short: "take a pipeline out of the file",
	}, eachName((*roster.Draft).DropPipeline))
}
