package runs

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/usage"
	"agent-team/internal/history"
	"agent-team/internal/render"
)

func (g Group) statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "show how each member has done in this project's runs",
		Long:  "Time and cost are medians of an executor's own calls on a subtask that was verified.",
		Example: `team stats --all
team stats --json | jq .executors`,
	}
	flags := cmd.Flags()
	all := flags.Bool("all", false, "cover the runs of every project")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, _ []string) error {
		project := g.Place.ScopeOfRuns(ctx, *all)
		s, skipped := history.Survey{Home: g.Place.Home, Project: project}.Stats()
		g.IO.WarnSkipped(skipped)
		if *asJSON {
			return g.IO.PrintJSON(s)
		}
		g.IO.Print("%s in %s\n", render.Count(s.Runs, "run"), cmp.Or(project, "all projects"))
		g.printStats(s)
		return nil
	})
	return cmd
}

func (g Group) printStats(s history.Stats) {
	executors := [][]string{{"EXECUTOR", "TIER", "CASES", "DONE", "FIRST TIME", "REWORKS", "TIME", "COST"}}
	for _, e := range s.Executors {
		executors = append(executors, []string{
			e.Member, cmp.Or(string(e.Tier), "-"), fmt.Sprint(e.Cases), fmt.Sprint(e.Done),
			e.Share(), fmt.Sprint(e.Reworks), e.Time(), e.Cost(),
		})
	}
	verifiers := [][]string{{"VERIFIER", "VERDICTS", "FINDINGS", "FIXED", "OVERRIDDEN"}}
	for _, v := range s.Verifiers {
		verifiers = append(verifiers, []string{
			v.Member, fmt.Sprint(v.Cases), fmt.Sprint(v.Raised), fmt.Sprint(v.Fixed), fmt.Sprint(v.Overridden),
		})
	}
	for _, table := range [][][]string{executors, verifiers} {
		if len(table) > 1 {
			g.IO.Print("\n")
			g.IO.PrintTable(table)
		}
	}
}
