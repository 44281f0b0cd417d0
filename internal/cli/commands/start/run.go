package start

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
	"agent-team/internal/workflow/task"
)

type runFlags struct {
	taskFile, planFile, after string
	options                   journal.Options
	pipeline                  pipelineFlags
}

func (g Group) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [TASK... | -f FILE]",
		Short: "take a task from plan to verified, applied change",
		Long: `The run starts from your files as they are, uncommitted ones included, and works
in its own worktrees. The result is applied, uncommitted, only when all of it passed.

  team run "add a --json flag to the list command, with tests"
  team run --no-apply -f issue.md
  team run --pipeline writing "a guide to our release process"
  team run --plan plan.json --commit`,
	}
	flags := cmd.Flags()
	var f runFlags
	flags.StringVarP(&f.taskFile, "file", "f", "", "read the task from `FILE` (- for stdin)")
	flags.StringVar(&f.planFile, "plan", "", "start from the plan in `FILE`; it is audited like any other")
	flags.BoolVar(&f.options.Quick, "quick", false,
		"take the task as the spec: one executor, one verifier, no plan or audit")
	flags.StringArrayVar(&f.options.Tests, "test", nil, "also require the shell command `CMD` to pass on the result")
	flags.StringVar(&f.after, "after", "", "follow up `RUN`, from its result if that was not applied")
	flags.StringSliceVar(&f.options.Squads, "squad", nil, "pin the squad `ID` for this run")
	flags.BoolVar(&f.options.NoApply, "no-apply", false, "leave the result on its branch")
	flags.BoolVar(&f.options.Commit, "commit", false, "commit the run's change alone, with your identity and hooks")
	flags.IntVar(&f.options.Parallel, "parallel", 0, "work on `N` subtasks at once (default: rules.max_parallel)")
	flags.BoolVar(&f.options.Approve, "approve", false, "wait for you to approve the audited plan")
	flags.BoolVar(&f.options.Strict, "strict", false, "have minor findings mended too, in one extra round at most")
	f.pipeline.addFlags(flags)
	var opts launch.Options
	opts.AddFlags(cmd)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		if err := cmp.Or(g.Place.RefuseInsideRun(), f.check(flags)); err != nil {
			return err
		}
		order, err := g.order(ctx, f, args)
		if err != nil {
			return err
		}
		return g.Launcher.Start(ctx, order, opts)
	})
	return cmd
}

// check refuses flags that contradict each other.
func (f runFlags) check(flags *pflag.FlagSet) error {
	blank := func(test string) bool { return strings.TrimSpace(test) == "" }
	switch o := f.options; {
	case flags.Changed("parallel") && o.Parallel < 1:
		return fail.Usage("--parallel must be 1 or more")
	case o.NoApply && o.Commit:
		return fail.Usage("--commit needs the result applied, so it cannot go with --no-apply")
	case o.Quick && (f.planFile != "" || o.Approve || len(o.Squads) > 0):
		return fail.Usage("--quick has no plan, so it cannot go with --plan, --approve or --squad")
	case slices.ContainsFunc(o.Tests, blank):
		return fail.Usage("--test needs a command").Hint(`team run --test "npm test" TASK`)
	}
	return f.pipeline.check()
}

// order gathers what the flags and arguments name into the run to start.
func (g Group) order(ctx context.Context, f runFlags, args []string) (order launch.Order, err error) {
	order.Kind, order.CheckStaff = task.Kind.Name, roster.Staff.Check
	if f.options.Quick {
		order.CheckStaff = roster.Staff.CheckQuick
	}
	order.Options = f.options
	order.Options.Tests = engine.Distinct(f.options.Tests)
	order.Task, err = g.IO.TextArgument("task", args, f.taskFile, launch.MaxTask)
	if err != nil {
		return order, err
	}
	order.Roster, err = g.Rosters.Load(ctx)
	if err != nil {
		return order, err
	}
	if f.pipeline.given("pipeline") != "" {
		if err := f.pipeline.applyTo(&order, g.Place.Home); err != nil {
			return order, err
		}
	}
	if _, err := squad.Select(order.Roster, order.Task, nil, f.options.Squads); err != nil {
		return order, err
	}
	if f.planFile != "" {
		given, err := g.IO.ReadPlan(f.planFile, order.Roster.Rules.MaxSubtasks)
		if err != nil {
			return order, err
		}
		order.Inputs = append(order.Inputs, task.Given(given))
		order.Task = cmp.Or(order.Task, given.Summary, firstGoal(given))
	}
	if f.after != "" {
		earlier, err := g.Runs.Read(ctx, f.after)
		if err != nil {
			return order, err
		}
		told, err := task.After(earlier.State)
		if err != nil {
			return order, err
		}
		order.After, order.Inputs = earlier.State, append(order.Inputs, told)
	}
	if order.Task == "" && f.taskFile != "" && f.taskFile != "-" {
		return order, fail.Usage("no task was given: %s is empty", f.taskFile)
	} else if order.Task == "" {
		return order, fail.Usage("no task was given").
			Hint(`team run "add a --json flag to the list command, with tests"`)
	}
	order.Repo, err = g.Place.Project(ctx)
	return order, err
}

func firstGoal(p *plan.Plan) string {
	if len(p.Subtasks) == 0 {
		return ""
	}
	return p.Subtasks[0].Goal
}
