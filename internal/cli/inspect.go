package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/render"
	"agent-team/internal/report"
	"agent-team/internal/run"
)

// findRun returns the folder of the run with this id or, for "", of this project's latest.
func (a *app) findRun(ctx context.Context, id string) (string, error) {
	if id != "" {
		return run.Find(a.home, id)
	}
	return a.latestRun(ctx, toLook)
}

func (a *app) readRun(ctx context.Context, id string) (*journal.Reader, error) {
	dir, err := a.findRun(ctx, id)
	if err != nil {
		return nil, err
	}
	return run.Read(dir)
}

func statusCommand() command {
	return command{
		name: "status", args: "[RUN]", summary: "show where a run stands", maxArgs: 1,
		setup: func(flags *pflag.FlagSet) action {
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, args []string) error {
				reader, err := a.readRun(ctx, arg(args, 0))
				if err != nil {
					return err
				}
				if err := a.printStatus(reader.State, *asJSON); err != nil || *asJSON {
					return err
				}
				for _, hint := range reader.Hints {
					a.print("hint: %s\n", hint)
				}
				return nil
			}
		},
	}
}

func (a *app) printStatus(state *journal.State, asJSON bool) error {
	s := report.StatusOf(state)
	if asJSON {
		return a.printJSON(s)
	}
	a.printStanding(s)
	return nil
}

func (a *app) printStanding(s report.Status) {
	a.print("run %s: %s%s\n", s.Run, s.Status, suffix(": ", s.Reason))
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
}

// suffix is text after its separator, or nothing when there is no text.
func suffix(separator, text string) string {
	if text == "" {
		return ""
	}
	return separator + text
}

func (a *app) printTable(rows [][]string) {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, plain.Text(strings.Join(row, "\t")))
	}
	_ = table.Flush() // as with every print, a closed stdout is not ours to report
}

func reportCommand() command {
	return command{
		name: "report", args: "[RUN]", summary: "show who did what, what the checks caught, and the cost", maxArgs: 1,
		setup: func(flags *pflag.FlagSet) action {
			asHTML := flags.Bool("html", false, "print one self-contained page, with the diff")
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, args []string) error {
				reader, err := a.readRun(ctx, arg(args, 0))
				if err != nil {
					return err
				}
				if *asHTML {
					return a.printPage(ctx, reader.State, *asJSON)
				}
				if *asJSON {
					return a.printJSON(report.Of(reader.State))
				}
				text, err := report.Markdown(reader.State)
				a.print("%s", text)
				return err
			}
		},
	}
}

// scopeOfRuns is the project whose runs a command covers: "", for every one, with --all or outside a repository.
func (a *app) scopeOfRuns(ctx context.Context, all bool) string {
	if repo, err := a.project(ctx); err == nil && !all {
		return repo.Root
	}
	return ""
}

func runsCommand() command {
	return command{
		name: "runs", summary: "list this project's runs, newest first",
		setup: func(flags *pflag.FlagSet) action {
			all := flags.Bool("all", false, "list the runs of every project")
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, _ []string) error {
				project := a.scopeOfRuns(ctx, *all)
				list := surveyed(a, run.Survey{Home: a.home, Project: project, Whole: *asJSON}, report.StatusOf)
				if *asJSON {
					return a.printJSON(list)
				}
				a.printRuns(list, project)
				return nil
			}
		},
	}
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
