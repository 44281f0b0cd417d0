package start

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"agent-team/internal/cli/launch"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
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
	flags.StringVar(&f.context, "context", "continue",
		"take that conversation whole, summarised or not at all: `continue|compact|new`")
}

// given returns the first of these flags that is on the command line, or "".
func (f pipelineFlags) given(names ...string) string {
	if i := slices.IndexFunc(names, f.flags.Changed); i >= 0 {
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
	contexts := []string{"continue", "compact", "new"}
	forPlans := f.given("plan", "quick", "approve", "parallel", "squad", "strict")
	switch {
	case forPlans != "":
		return fail.Usage("a pipeline has no plan, so it cannot go with %s", forPlans)
	case f.readOnly && f.given("commit", "branch") != "":
		return fail.Usage("--read-only changes nothing, so it cannot go with %s", f.given("commit", "branch"))
	case f.readOnly && f.given("test") != "":
		return fail.Usage("--read-only changes nothing, so it cannot go with --test")
	case !slices.Contains(contexts, f.context):
		return fail.Usage("--context cannot be %q; %s", f.context, fail.Choices(f.context, contexts))
	case f.resumeFrom == "" && f.given("context") != "" && f.context != "new":
		return fail.Usage("--context %s needs --resume-from", f.context)
	}
	return nil
}

// applyTo makes the order one for the pipeline that the flags name.
func (f pipelineFlags) applyTo(order *launch.Order, h home.Dir) error {
	chain, err := order.Roster.Chain(f.name)
	if err != nil {
		return err
	}
	for i := range chain.Links {
		link := &chain.Links[i]
		link.Skills = engine.Distinct(link.Skills, f.skills)
		if link.Confirm && order.Options.Unattended {
			return fail.Usage("the role %s asks before it runs, so it cannot go with --unattended", link.Role)
		}
		if f.readOnly {
			link.Lower()
		}
	}
	p := &journal.Pipeline{Chain: chain, ReadOnly: f.readOnly, Compact: f.context == "compact"}
	if f.resumeFrom != "" && f.context != "new" {
		p.Conversation, err = pipeline.Conversation(h, f.resumeFrom)
		if err != nil {
			return err
		}
	}
	order.Kind = pipeline.Kind.Name
	order.CheckStaff = func(staff roster.Staff) error { return pipeline.Check(staff, chain) }
	text := fmt.Sprintf("pipeline %s: %s", chain.Name, chain)
	order.Inputs = append(order.Inputs, journal.Event{Type: journal.Chained, Pipeline: p, Text: text})
	return nil
}
