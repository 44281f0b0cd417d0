package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
	"agent-team/internal/workflow/pipeline"
)

// pipelineFlags are the flags of team run that make it a pipeline's.
type pipelineFlags struct {
	flags                     *pflag.FlagSet
	name, resumeFrom, context string
	skills                    []string
	readOnly                  bool
}

func (f *pipelineFlags) addFlags(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.name, "pipeline", "", "run the chain of roles called `NAME`, with no plan")
	flags.StringSliceVar(&f.skills, "skill", nil, "give every stage of the pipeline the skill `NAME`")
	flags.BoolVar(&f.readOnly, "read-only", false, "let no stage of the pipeline change a file")
	flags.StringVar(&f.resumeFrom, "resume-from", "", "let the pipeline's first stage carry on from `RUN|CHANNEL`")
	flags.StringVar(&f.context, "context", "continue", "take that conversation whole, summarised or not at all: `continue|compact|new`")
}

// given returns the first of these flags that is on the command line, or "".
func (f pipelineFlags) given(names ...string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return f.flags != nil && f.flags.Changed(name) }); i >= 0 {
		return "--" + names[i]
	}
	return ""
}

func (f pipelineFlags) check() error {
	if f.given("pipeline") == "" {
		if flag := f.given("skill", "read-only", "resume-from", "context"); flag != "" {
			return fail.Usage("%s is for a pipeline, so it needs --pipeline", flag).Hint("see them: team pipeline list")
		}
		return nil
	}
	switch contexts := []string{"continue", "compact", "new"}; {
	case f.given("plan", "quick", "approve", "parallel", "squad") != "":
		return fail.Usage("a pipeline has no plan, so it cannot go with %s", f.given("plan", "quick", "approve", "parallel", "squad"))
	case f.readOnly && f.given("commit") != "":
		return fail.Usage("--read-only changes nothing, so it cannot go with --commit")
	case f.readOnly && f.given("test") != "":
		return fail.Usage("--read-only changes nothing, so it cannot go with --test")
	case !slices.Contains(contexts, f.context):
		return fail.Usage("--context cannot be %q; %s", f.context, fail.Choices(f.context, contexts))
	case f.resumeFrom == "" && f.given("context") != "" && f.context != "new":
		return fail.Usage("--context %s needs --resume-from", f.context)
	}
	return nil
}

// orderPipeline makes the order one for a pipeline, if the flags ask for that.
func (a *app) orderPipeline(order *engine.Order, check *func(roster.Staff) error, f pipelineFlags) error {
	if err := f.check(); err != nil || f.given("pipeline") == "" {
		return err
	}
	chain, err := order.Roster.Chain(f.name)
	if err != nil {
		return err
	}
	for i := range chain.Links {
		link := &chain.Links[i]
		if link.Skills = engine.Distinct(link.Skills, f.skills); f.readOnly {
			link.Lower()
		}
	}
	p := &journal.Pipeline{Chain: chain, ReadOnly: f.readOnly, Compact: f.context == "compact"}
	if f.resumeFrom != "" && f.context != "new" {
		if p.Conversation, err = pipeline.Conversation(a.home, f.resumeFrom); err != nil {
			return err
		}
	}
	order.Kind, *check = pipeline.Kind.Name, func(staff roster.Staff) error { return pipeline.Check(staff, chain) }
	order.Inputs = append(order.Inputs, journal.Event{Type: journal.Chained, Pipeline: p, Text: fmt.Sprintf("pipeline %s: %s", chain.Name, chain)})
	return nil
}

// concludePipeline leaves stdout to the last result, for a pipe. Only a review that did not pass goes with it.
func (a *app) concludePipeline(state *runstate.State) {
	status, aside := report.StatusOf(state), *a
	objection := status.Objection
	status.Answer, status.Objection, aside.stdout = nil, nil, a.stderr
	aside.printStanding(status)
	if state.Answer == "" {
		return
	}
	a.print("%s\n", state.Answer)
	if objection != nil && strings.TrimSpace(*objection) == state.Answer {
		a.print("\nThis review did not pass.\n")
	} else if objection != nil {
		a.print("\nThe review did not pass:\n%s\n", strings.TrimSpace(*objection))
	}
}
