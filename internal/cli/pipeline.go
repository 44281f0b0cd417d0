package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/plain"
	"agent-team/internal/roster"
)

func pipelineCommands() []command {
	return []command{pipelineListCommand(), pipelineShowCommand(), pipelineNewCommand(), pipelineRemoveCommand()}
}

// listedPipeline is the JSON of list and show.
type listedPipeline struct {
	Name        string        `json:"name"`
	Origin      string        `json:"origin"`
	Description string        `json:"description"`
	Tags        []string      `json:"tags"`
	Chain       string        `json:"chain"`
	Problem     string        `json:"problem,omitempty"` // why it cannot run
	Stages      []roster.Link `json:"stages,omitempty"`  // only from show
}

func listPipeline(r *roster.Roster, name string, chain roster.Chain) listedPipeline {
	p := r.Pipelines[name]
	return listedPipeline{Name: name, Origin: r.From("pipelines." + name), Description: p.Description, Tags: append([]string{}, p.Tags...), Chain: chain.String()}
}

// pipelineReader completes a command that only reports, and so leaves out a project's files that lack trust.
func pipelineReader(c command, show func(a *app, r *roster.Roster, arg string, asJSON bool) error) command {
	c.maxArgs, c.setup = 1, func(flags *pflag.FlagSet) action {
		asJSON := jsonFlag(flags)
		return func(ctx context.Context, a *app, args []string) error {
			r, untrusted, err := a.rosterToShow(ctx)
			if err != nil {
				return err
			}
			if untrusted != nil {
				a.say("warning: %v, so it is left out; to allow it: team trust", untrusted)
			}
			return show(a, r, arg(args, 0), *asJSON)
		}
	}
	return c
}

func pipelineListCommand() command {
	return pipelineReader(command{name: "pipeline list", args: "[TAG]", summary: "list the chains of roles for team run --pipeline"}, (*app).listPipelines)
}

func (a *app) listPipelines(r *roster.Roster, tag string, asJSON bool) error {
	list, rows := []listedPipeline{}, [][]string{{"PIPELINE", "ORIGIN", "TAGS", "CHAIN"}}
	for _, name := range r.PipelineNames() {
		chain, err := r.Chain(name)
		p := listPipeline(r, name, chain)
		if err != nil {
			p.Problem = err.Error()
		}
		if tag == "" || slices.Contains(p.Tags, tag) {
			list = append(list, p)
			rows = append(rows, []string{name, p.Origin, cmp.Or(plain.Line(strings.Join(p.Tags, ","), 60), "-"), cmp.Or(p.Chain, "cannot run: "+p.Problem)})
		}
	}
	switch {
	case asJSON:
		return a.printJSON(list)
	case len(list) == 0:
		a.say("no pipeline has the tag %q", tag)
	default:
		a.printTable(rows)
	}
	return nil
}

func pipelineShowCommand() command {
	return pipelineReader(command{name: "pipeline show", args: "NAME", summary: "show a pipeline's stages, and who plays each"}, (*app).showPipeline)
}

func (a *app) showPipeline(r *roster.Roster, name string, asJSON bool) error {
	if name == "" {
		return fail.Usage("name a pipeline: %s", strings.Join(r.PipelineNames(), ", "))
	}
	chain, err := r.Chain(name)
	if err != nil {
		return err
	}
	p := listPipeline(r, name, chain)
	if p.Stages = chain.Links; asJSON {
		return a.printJSON(p)
	}
	a.print("%s (%s)%s%s\n%s\n", name, p.Origin, suffix(": ", p.Description), suffix("\ntags: ", strings.Join(p.Tags, ", ")), p.Chain)
	for i, k := range chain.Links {
		mode := map[bool]string{true: "worker", false: "consult"}[k.Works]
		if k.Web {
			mode += ", web"
		}
		if k.Confirm {
			mode += ", asks you first"
		}
		a.print("\n%d %s: %s, played by %s%s%s%s\n", i+1, k.Role, mode, cmp.Or(k.Member, k.Seat),
			suffix("\n  hint: ", k.TaskHint), suffix("\n  handoff: ", k.HandoffNote), suffix("\n  skills: ", strings.Join(k.Skills, ", ")))
		if loop := k.Review; loop != nil {
			required := map[bool]string{true: "; without it nothing is applied"}[loop.RequirePass]
			a.print("  back to stage %d until %s PASS, %d rounds at most%s\n", i+1-loop.Back, loop.Marker, loop.Rounds, required)
		}
	}
	return nil
}

func pipelineNewCommand() command {
	return rosterEditor(command{
		name: "pipeline new", args: "NAME STAGE...", maxArgs: anyArgs, summary: "add a pipeline, or override a bundled one",
		help: `A STAGE is a role or, where no role has that name, another pipeline.

  team pipeline new fix programmer code-reviewer --loop programmer:code-reviewer --require-pass`,
	}, 2, func(flags *pflag.FlagSet) rosterChange {
		var p roster.Pipeline
		var loop roster.Loop
		flags.StringVar(&p.Description, "description", "", "`TEXT` that says what it is for")
		flags.StringSliceVar(&p.Tags, "tag", nil, "list it under `TAG`")
		span := flags.String("loop", "", "repeat the stages `FROM:UNTIL` until the last of them passes the work")
		rounds := flags.Int("max-iterations", 3, "give the loop `N` rounds at most")
		flags.BoolVar(&loop.RequirePass, "require-pass", false, "apply nothing unless the review passed")
		return func(d *roster.Draft, args []string) error {
			for _, name := range strings.FieldsFunc(strings.Join(args[1:], ","), func(r rune) bool { return r == ',' || r == ' ' }) {
				stage := roster.Stage{Role: name}
				if _, isRole := d.Roster.Roles[name]; !isRole && slices.Contains(d.Roster.PipelineNames(), name) {
					stage = roster.Stage{Pipeline: name}
				}
				p.Stages = append(p.Stages, stage)
			}
			if from, until, _ := strings.Cut(*span, ":"); *span != "" {
				loop.From, loop.Until, loop.MaxIterations, p.Loop = roster.StageRef(from), roster.StageRef(until), rounds, &loop
			} else if loop.RequirePass || flags.Changed("max-iterations") {
				return fail.Usage("--require-pass and --max-iterations need --loop")
			}
			return d.AddPipeline(args[0], p)
		}
	})
}

func pipelineRemoveCommand() command {
	return rosterEditor(command{
		name: "pipeline remove", args: "NAME", maxArgs: 1, summary: "take a pipeline out of the file",
	}, 1, eachName((*roster.Draft).DropPipeline))
}
