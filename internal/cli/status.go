package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

func (a *app) statusCommand() *cobra.Command {
	return withJSON(a.status, &cobra.Command{
		Use:     "status [RUN]",
		Short:   "show where a run stands",
		Example: `team status --json | jq -r .status`,
	})
}

func (a *app) status(ctx context.Context, args []string, asJSON bool) error {
	reader, err := a.readRun(ctx, arg(args, 0))
	if err != nil {
		return err
	}
	if asJSON {
		return a.printStatus(reader.State, true)
	}
	a.printWithHints(report.StatusOf(reader.State))
	return nil
}

func (a *app) printWithHints(s report.Status) {
	a.printStanding(s)
	for _, hint := range s.Hints {
		a.print("hint: %s\n", hint)
	}
}

func (a *app) printStatus(state *runstate.State, asJSON bool) error {
	s := report.StatusOf(state)
	if asJSON {
		return a.printJSON(s)
	}
	a.printStanding(s)
	return nil
}

func (a *app) printStanding(s report.Status) {
	a.print("run %s: %s%s\n", s.Run, s.Status, labelled(": ", s.Reason))
	var rows [][]string
	for _, t := range s.Subtasks {
		row := []string{"", t.ID, string(t.Status)}
		if t.Executor != nil {
			who := "by " + *t.Executor
			if t.Verifier != nil {
				who += ", verifier " + *t.Verifier
			}
			row = append(row, who, render.Count(t.Attempts, "attempt"))
		}
		if len(t.WaitsFor) > 0 {
			row = append(row, "waits for "+strings.Join(t.WaitsFor, ", "))
		}
		if t.Status == journal.Accepted {
			row = append(row, "overruled, not verified")
		}
		for _, flag := range t.Flags {
			row = append(row, flag.Kind)
		}
		rows = append(rows, row)
	}
	a.printTable(rows)
	if s.Pipeline != nil {
		a.printStages(s.Pipeline)
	}
	if s.Review != nil {
		a.printReview(s.Review)
	}
	for _, squad := range s.Squads {
		if len(s.Squads) > 1 {
			a.print("  squad %s: %d of %d passed, acceptance %s\n", squad.ID, squad.Passed, squad.Subtasks, squad.Acceptance)
		}
	}
	switch {
	case s.Status == journal.Waiting:
		a.print("to see what it waits for: team next %s --wait 0\n", s.Run)
	case s.Commit != nil:
		a.print("applied, and committed as %.12s\n", *s.Commit)
	case s.Applied:
		a.print("applied to your files, uncommitted; to take it back: team undo %s\n", s.Run)
	case s.AppliedPart != nil:
		a.print("only %s is applied\n", *s.AppliedPart)
	case s.Branch != nil:
		a.print("not applied; the result is on branch %s\n", *s.Branch)
	}
	if s.Answer != nil {
		a.print("\n%s\n\n", *s.Answer)
	}
	if s.RetryAt != nil && s.Status.Live() {
		a.print("waiting for a limit to reset at %s\n", s.RetryAt.Local().Format("Mon Jan 2 15:04 MST"))
	}
	a.print("%s, %s, cost %s; details: team report %s\n", render.Count(s.Calls, "call"), render.Seconds(s.Seconds), s.Cost(), s.Run)
	for _, caution := range s.Cautions {
		a.print("%s\n", caution)
	}
}

func (a *app) printStages(p *report.Pipeline) {
	var rows [][]string
	for _, stage := range p.Stages {
		row := []string{"", fmt.Sprint(stage.Number), stage.Role, "-", string(stage.Status), render.Seconds(stage.Seconds)}
		if stage.Member != nil {
			row[3] = *stage.Member
		}
		if stage.Rounds > 1 {
			row = append(row, render.Count(stage.Rounds, "round"))
		}
		rows = append(rows, row)
	}
	a.printTable(rows)
	a.print("%s\n", strings.Join(p.Remarks(), "\n"))
	if p.Objection != nil { // indented, so that it cannot pass for our own words
		a.print("the last review:\n    %s\n", strings.ReplaceAll(strings.TrimSpace(*p.Objection), "\n", "\n    "))
	}
}

// printReview indents a reviewer's words, so that they cannot pass for a heading or another's.
func (a *app) printReview(r *report.Review) {
	for _, f := range r.Findings {
		a.print("\n%s\n", f.Heading())
		for _, note := range f.Notes {
			a.print("  %s: %s\n", note.By, strings.ReplaceAll(note.Text, "\n", "\n    "))
		}
	}
	if len(r.Findings) > 0 {
		a.print("\n")
	}
	for _, line := range r.Coverage() {
		a.print("%s\n", line)
	}
}
