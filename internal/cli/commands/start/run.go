package start

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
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
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
	"agent-team/internal/workflow/task"
)

type runFlags struct {
	taskFiles, attach, from, assign []string
	planFile, after                 string
	options                         journal.Options
	pipeline                        pipelineFlags
}

func (g Group) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [TASK... | -f FILE]",
		Short: "do a task: plan it, write it, test it, have it checked, and apply it",
		Long: `It starts from your files as they are, and works in copies of them. Only when
everything has passed is the change put in your files, uncommitted.`,
		Example: `team run "add a --json flag to the list command, with tests"
team run --quick "fix the typo in the login error"
team run --from 42 --branch fix/empty-list && team pr`,
		Annotations: map[string]string{usage.CommonFlags: "quick approve file attach from test branch after budget"},
	}
	flags := cmd.Flags()
	var f runFlags
	flags.StringArrayVarP(&f.taskFiles, "file", "f", nil, "add the text of `FILE` to the task (- for stdin); may be repeated")
	flags.StringArrayVar(&f.attach, "attach", nil, "give the models `FILE`, such as a screenshot or a log; may be repeated")
	flags.StringArrayVar(&f.from, "from", nil, "take the task from a GitHub issue or pull request: its `NUMBER` or URL")
	flags.StringVar(&f.planFile, "plan", "", "start from the plan in `FILE`; it is audited like any other")
	flags.BoolVar(&f.options.Quick, "quick", false,
		"for a small task: no plan; one model writes it and another checks it")
	flags.StringArrayVar(&f.options.Tests, "test", nil, "also require the shell command `CMD` to pass")
	flags.StringVar(&f.after, "after", "", "follow up `RUN` from its result, and wait for it if it is still going")
	flags.StringSliceVar(&f.options.Squads, "squad", nil, "pin the squad `ID` for this run")
	flags.BoolVar(&f.options.NoApply, "no-apply", false, "leave the result on its branch")
	flags.BoolVar(&f.options.Commit, "commit", false, "commit the run's change alone, with your identity and hooks")
	flags.StringVar(&f.options.ToBranch, "branch", "", "commit it on the new branch `NAME`, and leave your files alone")
	message := usage.MessageFlag(flags)
	flags.IntVar(&f.options.Parallel, "parallel", 0, "work on `N` subtasks at once (default: rules.max_parallel)")
	flags.BoolVar(&f.options.Approve, "approve", false, "show you the plan, and wait for your approval")
	flags.BoolVar(&f.options.Unattended, "unattended", false, "never wait for you: the planner states its assumptions")
	flags.BoolVar(&f.options.Strict, "strict", false, "have minor findings fixed too, in one extra round at most")
	assignFlag(flags, &f.assign)
	f.pipeline.addFlags(flags)
	var opts launch.Options
	opts.AddFlags(cmd)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		f.options.Message = message()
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

func assignFlag(flags *pflag.FlagSet, changes *[]string) {
	flags.StringArrayVar(changes, "assign", nil, "give a seat to another member for this run: `SEAT=MEMBER`")
}

func assign(r *roster.Roster, changes []string) error {
	for _, change := range changes {
		if err := r.Assign(change); err != nil {
			return err
		}
	}
	return nil
}

// check refuses flags that contradict each other.
func (f runFlags) check(flags *pflag.FlagSet) error {
	blank := func(test string) bool { return strings.TrimSpace(test) == "" }
	switch o := f.options; {
	case flags.Changed("parallel") && o.Parallel < 1:
		return fail.Usage("--parallel must be 1 or more")
	case o.NoApply && o.Commit:
		return fail.Usage("--commit needs the result applied, so it cannot go with --no-apply")
	case flags.Changed("branch") && (o.ToBranch == "" || o.NoApply || o.Commit):
		return fail.Usage("--branch needs a name, and cannot go with --commit or --no-apply")
	case o.Unattended && o.Approve:
		return fail.Usage("--approve waits for you, so it cannot go with --unattended")
	case len(f.from) > 1:
		return fail.Usage("--from takes one issue or pull request").Hint("start a run for each, with --after latest --detach")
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
	order.Task, err = g.IO.TextArgument("task", args, f.taskFiles, launch.MaxTask)
	if errors.Is(err, sanitize.ErrNotText) {
		err = fail.Usage("%w", err).Hint("to give the members a file of another kind: --attach FILE")
	}
	if err != nil {
		return order, err
	}
	order.Roster, err = g.Rosters.Load(ctx)
	if err == nil {
		err = assign(order.Roster, f.assign)
	}
	if err == nil && f.pipeline.given("pipeline") != "" {
		err = f.pipeline.applyTo(&order, g.Place.Home)
	}
	if err == nil {
		_, err = squad.Select(order.Roster, order.Task, nil, f.options.Squads)
	}
	if err == nil && f.planFile != "" {
		err = g.addPlan(&order, f.planFile)
	}
	if err != nil {
		return order, err
	}
	if order.Task == "" && len(f.from) == 0 {
		return order, noTask(f.taskFiles)
	}
	order.Repo, err = g.Place.Project(ctx)
	if err != nil {
		return order, err
	}
	return order, g.addMaterial(ctx, &order, f)
}

func noTask(files []string) error {
	if len(files) == 1 && files[0] != "-" {
		return fail.Usage("no task was given: %s is empty", files[0])
	}
	return fail.Usage("no task was given").Hint(`team run "add a --json flag to the list command, with tests"`)
}

func (g Group) addPlan(order *launch.Order, file string) error {
	given, err := g.IO.ReadPlan(file, order.Roster.Rules.MaxSubtasks)
	if err != nil {
		return err
	}
	if order.Options.Unattended && len(given.Subtasks) == 0 {
		return fail.Usage("%s has only questions, which nobody answers under --unattended", file)
	}
	order.Inputs = append(order.Inputs, task.Given(given))
	order.Task = cmp.Or(order.Task, given.Summary, firstGoal(given))
	return nil
}

// addMaterial adds what the task comes with: attachments, an earlier run, and an issue or a pull request.
func (g Group) addMaterial(ctx context.Context, order *launch.Order, f runFlags) error {
	order.Attachments = attachments{}
	if f.after != "" {
		if err := g.addEarlier(ctx, order, f.after); err != nil {
			return err
		}
	}
	for _, path := range f.attach {
		if err := attachments(order.Attachments).read(path); err != nil {
			return err
		}
	}
	if err := checkBranch(ctx, order); err != nil || len(f.from) == 0 {
		return err
	}
	if order.After != nil && order.After.Start.Source.IsPull() {
		return fail.Usage("run %s is on a pull request's branch, so --from cannot go with it", order.After.Start.Run)
	}
	return g.addFrom(ctx, order, f.from[0])
}

func (g Group) addEarlier(ctx context.Context, order *launch.Order, id string) error {
	earlier, err := g.Runs.Read(ctx, id)
	if err != nil {
		return err
	}
	order.After = earlier.State
	for _, name := range earlier.Start.Attachments {
		if err := attachments(order.Attachments).read(filepath.Join(earlier.Dir, journal.AttachmentFolder, name)); err != nil {
			return err
		}
	}
	if earlier.Status.Live() { // the members are told of it once it has ended
		return nil
	}
	told, err := task.After(earlier.State)
	order.Inputs = append(order.Inputs, told)
	return err
}

// checkBranch refuses, before any call, a --branch that could not be made. A follow-up may go on with its chain's.
func checkBranch(ctx context.Context, order *launch.Order) error {
	name := order.Options.ToBranch
	if name == "" {
		return nil
	}
	if order.After != nil {
		chain, err := order.After.Chain()
		made := func(s *runstate.State) bool {
			return s.Start.Options.ToBranch == name || s.Branching != nil && s.Branching.Name == name
		}
		if err != nil || slices.ContainsFunc(chain, made) {
			return err
		}
	}
	return cmp.Or(order.Repo.CheckNewBranch(ctx, name), order.Repo.CheckIdentity(ctx))
}

func firstGoal(p *plan.Plan) string {
	if len(p.Subtasks) == 0 {
		return ""
	}
	return p.Subtasks[0].Goal
}
