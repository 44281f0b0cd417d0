package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

// maxTask is far above any task that a person writes, and leaves room in every brief that quotes it.
const maxTask = 256 << 10

type runFlags struct {
	taskFile, planFile, after string
	options                   journal.Options
	pipeline                  pipelineFlags
}

func (a *app) runCommand() *cobra.Command {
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
	flags.BoolVar(&f.options.Quick, "quick", false, "take the task as the spec: one executor, one verifier, no plan or audit")
	flags.StringArrayVar(&f.options.Tests, "test", nil, "also require the shell command `CMD` to pass on the result")
	flags.StringVar(&f.after, "after", "", "follow up `RUN`, from its result if that was not applied")
	flags.StringSliceVar(&f.options.Squads, "squad", nil, "pin the squad `ID` for this run")
	flags.BoolVar(&f.options.NoApply, "no-apply", false, "leave the result on its branch")
	flags.BoolVar(&f.options.Commit, "commit", false, "commit the run's change alone, with your identity and hooks")
	flags.IntVar(&f.options.Parallel, "parallel", 0, "work on `N` subtasks at once (default: rules.max_parallel)")
	flags.BoolVar(&f.options.Approve, "approve", false, "wait for you to approve the audited plan")
	f.pipeline.addFlags(flags)
	how := manner{}
	how.addFlags(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		var err error
		if f.options, err = how.amend(f.options); err != nil {
			return err
		}
		if flags.Changed("parallel") && f.options.Parallel < 1 {
			return fail.Usage("--parallel must be 1 or more")
		}
		r, err := a.create(ctx, f, args)
		if err != nil {
			return err
		}
		return a.launch(ctx, r, how)
	})
	return cmd
}

func (a *app) create(ctx context.Context, f runFlags, args []string) (workflow.Parts, error) {
	if err := a.refuseInsideRun(); err != nil {
		return workflow.Parts{}, err
	}
	if f.options.NoApply && f.options.Commit {
		return workflow.Parts{}, fail.Usage("--commit needs the result applied, so it cannot go with --no-apply")
	}
	if f.options.Quick && (f.planFile != "" || f.options.Approve || len(f.options.Squads) > 0) {
		return workflow.Parts{}, fail.Usage("--quick has no plan, so it cannot go with --plan, --approve or --squad")
	}
	if slices.ContainsFunc(f.options.Tests, func(test string) bool { return strings.TrimSpace(test) == "" }) {
		return workflow.Parts{}, fail.Usage("--test needs a command").Hint(`team run --test "npm test" TASK`)
	}
	f.options.Tests = engine.Distinct(f.options.Tests)
	order := engine.Order{Kind: task.Kind.Name, Options: f.options}
	check := roster.Staff.Check
	var err error
	if order.Task, err = a.textArgument("task", args, f.taskFile, maxTask); err != nil {
		return workflow.Parts{}, err
	}
	if order.Roster, err = a.roster(ctx); err != nil {
		return workflow.Parts{}, err
	}
	if err := a.orderPipeline(&order, &check, f.pipeline); err != nil {
		return workflow.Parts{}, err
	}
	if _, err := squad.Select(order.Roster, order.Task, nil, f.options.Squads); err != nil {
		return workflow.Parts{}, err
	}
	if f.planFile != "" {
		given, err := a.readPlan(f.planFile, order.Roster.Rules.MaxSubtasks)
		if err != nil {
			return workflow.Parts{}, err
		}
		order.Inputs = append(order.Inputs, task.Given(given))
		order.Task = cmp.Or(order.Task, given.Summary, firstGoal(given))
	}
	if f.after != "" {
		earlier, err := a.readRun(ctx, f.after)
		if err != nil {
			return workflow.Parts{}, err
		}
		told, err := task.After(earlier.State)
		if err != nil {
			return workflow.Parts{}, err
		}
		order.After, order.Inputs = earlier.State, append(order.Inputs, told)
	}
	if order.Task == "" && f.taskFile != "" && f.taskFile != "-" {
		return workflow.Parts{}, fail.Usage("no task was given: %s is empty", f.taskFile)
	} else if order.Task == "" {
		return workflow.Parts{}, fail.Usage("no task was given").Hint(`team run "add a --json flag to the list command, with tests"`)
	}
	if order.Repo, err = a.project(ctx); err != nil {
		return workflow.Parts{}, err
	}
	return a.record(ctx, order, check)
}

// record makes the run that was ordered, ready to launch.
func (a *app) record(ctx context.Context, order engine.Order, check func(roster.Staff) error) (workflow.Parts, error) {
	world := a.world()
	if order.Options.Session {
		world.Tell = nil // next tells it
	}
	return workflow.Create(ctx, world, order, check)
}

func firstGoal(p *plan.Plan) string {
	if len(p.Subtasks) == 0 {
		return ""
	}
	return p.Subtasks[0].Goal
}
