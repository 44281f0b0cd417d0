package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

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

func pipelineListCommand() command {
	return command{
		name: "pipeline list", args: "[TAG]", summary: "list the chains of roles for team run --pipeline", maxArgs: 1,
		setup: onlyJSON((*app).listPipelines),
	}
}

func (a *app) listPipelines(ctx context.Context, args []string, asJSON bool) error {
	r, err := a.library(ctx)
	if err != nil {
		return err
	}
	tag := arg(args, 0)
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
	return command{
		name: "pipeline show", args: "NAME", summary: "show a pipeline's stages, and who plays each", maxArgs: 1,
		setup: onlyJSON((*app).showPipeline),
	}
}

func (a *app) showPipeline(ctx context.Context, args []string, asJSON bool) error {
	r, err := a.library(ctx)
	if err != nil {
		return err
	}
	name := arg(args, 0)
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
	a.print("%s (%s)%s%s\n%s\n", name, p.Origin, labelled(": ", p.Description), labelled("\ntags: ", strings.Join(p.Tags, ", ")), p.Chain)
	for i, k := range chain.Links {
		mode := map[bool]string{true: "worker", false: "consult"}[k.Works]
		if k.Web {
			mode += ", web"
		}
		if k.Confirm {
			mode += ", asks you first"
		}
		a.print("\n%d %s: %s, played by %s%s%s%s\n", i+1, k.Role, mode, cmp.Or(k.Member, k.Seat),
			labelled("\n  hint: ", k.TaskHint), labelled("\n  handoff: ", k.HandoffNote), labelled("\n  skills: ", strings.Join(k.Skills, ", ")))
		if loop := k.Review; loop != nil {
			required := map[bool]string{true: "; without it nothing is applied"}[loop.RequirePass]
			a.print("  back to stage %d until %s PASS, %d rounds at most%s\n", i+1-loop.Back, loop.Marker, loop.Rounds, required)
		}
	}
	return nil
}
