package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/engine/call"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

func (a *app) squadExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain TASK...",
		Short: "show which squads a task would get, and why",
		Long: `The selection and the staffing are those of a run from this shell. No model is called.

  team squad explain "add a todo API and a React page for it"`,
	}
	flags := cmd.Flags()
	pinned := flags.StringSlice("squad", nil, "pin the squad `ID`, as a run would; may be repeated")
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		task := strings.TrimSpace(strings.Join(args, " "))
		if task == "" && len(*pinned) == 0 {
			return fail.Usage("say what the task is").Hint(`team squad explain "add a todo API and a React page for it"`)
		}
		view, err := a.explainSquads(ctx, task, *pinned)
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(view)
		}
		a.sayEach("warning", view.Warnings)
		a.print("%s", view.text())
		return nil
	})
	return cmd
}

// explanation is the result of `team squad explain`. Its lists are never null.
type explanation struct {
	Squads   []squadView `json:"squads"`
	Evidence []string    `json:"evidence"`
	Warnings []string    `json:"warnings"`
	Reason   string      `json:"reason,omitempty"` // why there are fewer than two

	mayPropose bool
}

func (a *app) explainSquads(ctx context.Context, task string, pinned []string) (explanation, error) {
	r, err := a.library(ctx)
	if err != nil {
		return explanation{}, err
	}
	repo, err := a.projectIfAny(ctx)
	if err != nil {
		return explanation{}, err
	} else if repo == nil {
		a.say("note: this is not a git repository, so it is taken for an empty project")
	}
	files, err := filesNow(ctx, repo)
	if err != nil {
		return explanation{}, err
	}
	selection, err := squad.Select(r, task, files, pinned)
	if err != nil {
		return explanation{}, err
	}
	view := explanation{[]squadView{}, orEmpty(selection.Evidence), orEmpty(selection.Warnings), selection.Reason, r.Rules.Squads}
	staff := roster.Staff{Roster: r, Unavailable: call.Availability(ctx, r, a.env)}
	for _, sq := range selection.Squads {
		v := viewSquad(r, sq)
		v.Seats = squad.Staffing(staff, sq)
		view.Squads = append(view.Squads, v)
	}
	return view, nil
}

// filesNow lists what a run would start from, untracked files too. With no repository there are none.
func filesNow(ctx context.Context, repo *git.Repo) ([]string, error) {
	if repo == nil {
		return nil, nil
	}
	now, err := repo.Snapshot(ctx, "")
	if err != nil {
		return nil, err
	}
	return repo.Files(ctx, now.Commit)
}

func (e explanation) text() string {
	var out strings.Builder
	switch {
	case e.Reason == "":
		fmt.Fprintf(&out, "%d squads would work at the same time.\n", len(e.Squads))
	case e.mayPropose:
		fmt.Fprintf(&out, "One stream, unless the planner proposes squads: %s.\n", e.Reason)
	default:
		fmt.Fprintf(&out, "One stream: %s.\n", e.Reason)
	}
	var rows [][]string
	for _, line := range e.Evidence {
		rows = append(rows, []string{line})
	}
	writeSection(&out, "Evidence", rows)
	for _, v := range e.Squads {
		writeSection(&out, v.ID, v.workRows())
	}
	return out.String()
}
