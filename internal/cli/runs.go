package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"agent-team/internal/history"
	"agent-team/internal/plain"
	"agent-team/internal/view/report"
)

func (a *app) runsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "runs", Short: "list this project's runs, newest first"}
	flags := cmd.Flags()
	all := flags.Bool("all", false, "list the runs of every project")
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, _ []string) error {
		project := a.scopeOfRuns(ctx, *all)
		list, skipped := history.Survey{Home: a.home, Project: project}.Statuses()
		a.warnSkipped(skipped)
		if *asJSON {
			return a.printJSON(list)
		}
		a.printRuns(list, project)
		return nil
	})
	return cmd
}

func (a *app) printRuns(list []report.Status, project string) {
	if len(list) == 0 {
		a.say("no runs in %s", cmp.Or(project, "any project"))
		return
	}
	rows := [][]string{{"RUN", "STATUS", "CALLS", "COST", "TASK"}}
	for _, s := range list {
		status, task := string(s.Status), plain.Line(s.Title(), 60)
		if s.Applied {
			status += ", applied"
		}
		if project == "" {
			task += " (" + s.Project + ")"
		}
		rows = append(rows, []string{s.Run, status, fmt.Sprint(s.Calls), s.Cost(), task})
	}
	a.printTable(rows)
}
