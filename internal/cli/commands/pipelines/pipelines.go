// Package pipelines has the commands of team pipeline.
package pipelines

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/agent/backend"
	"agent-team/internal/cli/console"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// Group is what these commands use.
type Group struct {
	IO      console.Console
	Rosters rosters.Files
}

// Commands returns them in the order of the help.
func (g Group) Commands() []*cobra.Command {
	return []*cobra.Command{usage.Family("pipeline", "see and change the chains of roles",
		g.listCommand(), g.showCommand(), g.newCommand(), g.removeCommand(),
	)}
}

// PipelineView is a pipeline as the commands print it.
type PipelineView struct {
	Name        string      `json:"name"`
	From        string      `json:"from"` // the layers that set it
	Description string      `json:"description"`
	Tags        []string    `json:"tags"`
	Chain       string      `json:"chain"`
	Reason      string      `json:"reason,omitempty"` // why it cannot run
	Stages      []stageView `json:"stages,omitempty"` // only from show
}

// stageView spells the keys that it shares with a run's stages as those do.
type stageView struct {
	Number      int          `json:"number"`
	Role        string       `json:"role"`
	Pipeline    string       `json:"pipeline"` // the one that lists it
	Prompt      string       `json:"prompt"`
	Seat        string       `json:"seat,omitempty"`
	Member      string       `json:"member,omitempty"` // in place of a seat
	Mode        backend.Mode `json:"mode"`
	Lowered     bool         `json:"lowered"`
	Web         bool         `json:"web"`
	Confirm     bool         `json:"confirm"`
	Skills      []string     `json:"skills"`
	TaskHint    string       `json:"task_hint"`
	HandoffNote string       `json:"handoff_note"`
	Loop        *loopView    `json:"loop"` // that this stage ends
}

type loopView struct {
	BackTo      int    `json:"back_to"` // a stage's number
	Rounds      int    `json:"max_iterations"`
	Marker      string `json:"verdict"`
	RequirePass bool   `json:"require_pass"`
}

func viewPipeline(r *roster.Roster, name string, chain roster.Chain) PipelineView {
	p := r.Pipelines[name]
	return PipelineView{
		Name: name, From: r.From("pipelines." + name), Description: p.Description,
		Tags: console.OrEmpty(p.Tags), Chain: chain.String(),
	}
}

func viewStage(number int, k roster.Link) stageView {
	stage := stageView{
		Number: number, Role: k.Role, Pipeline: k.Pipeline, Prompt: k.Prompt, Seat: k.Seat, Member: k.Member,
		Mode: backend.Consult, Lowered: k.Lowered, Web: k.Web, Confirm: k.Confirm,
		Skills: console.OrEmpty(k.Skills), TaskHint: k.TaskHint, HandoffNote: k.HandoffNote,
	}
	if k.Works {
		stage.Mode = backend.Worker
	}
	if loop := k.Review; loop != nil {
		stage.Loop = &loopView{
			BackTo: number - loop.Back, Rounds: loop.Rounds, Marker: loop.Marker, RequirePass: loop.RequirePass,
		}
	}
	return stage
}

func (g Group) listCommand() *cobra.Command {
	return usage.WithJSON(g.listPipelines, &cobra.Command{
		Use:   "list [TAG]",
		Short: "list the chains of roles for team run --pipeline",
	})
}

func (g Group) listPipelines(ctx context.Context, args []string, asJSON bool) error {
	r, err := g.Rosters.Library(ctx)
	if err != nil {
		return err
	}
	tag := usage.Arg(args, 0)
	list, rows := []PipelineView{}, [][]string{{"PIPELINE", "FROM", "TAGS", "CHAIN"}}
	for _, name := range r.PipelineNames() {
		chain, err := r.Chain(name)
		p := viewPipeline(r, name, chain)
		if err != nil {
			p.Reason = err.Error()
		}
		if tag == "" || slices.Contains(p.Tags, tag) {
			list = append(list, p)
			tags := cmp.Or(sanitize.Line(strings.Join(p.Tags, ","), 60), "-")
			rows = append(rows, []string{name, p.From, tags, cmp.Or(p.Chain, "cannot run: "+p.Reason)})
		}
	}
	switch {
	case asJSON:
		return g.IO.PrintJSON(list)
	case len(list) == 0:
		g.IO.Say("no pipeline has the tag %q", tag)
	default:
		g.IO.PrintTable(rows)
	}
	return nil
}

func (g Group) showCommand() *cobra.Command {
	return usage.WithJSON(g.showPipeline, &cobra.Command{
		Use:   "show NAME",
		Short: "show a pipeline's stages, and who plays each",
	})
}

func (g Group) showPipeline(ctx context.Context, args []string, asJSON bool) error {
	r, err := g.Rosters.Library(ctx)
	if err != nil {
		return err
	}
	name := usage.Arg(args, 0)
	if name == "" {
		return fail.Usage("name a pipeline: %s", strings.Join(r.PipelineNames(), ", "))
	}
	chain, err := r.Chain(name)
	if err != nil {
		return err
	}
	p := viewPipeline(r, name, chain)
	for i, link := range chain.Links {
		p.Stages = append(p.Stages, viewStage(i+1, link))
	}
	if asJSON {
		return g.IO.PrintJSON(p)
	}
	tags := console.Labelled("\ntags: ", strings.Join(p.Tags, ", "))
	g.IO.Print("%s (%s)%s%s\n%s\n", name, p.From, console.Labelled(": ", p.Description), tags, p.Chain)
	for _, k := range p.Stages {
		mode := string(k.Mode)
		if k.Web {
			mode += ", web"
		}
		if k.Confirm {
			mode += ", asks you first"
		}
		g.IO.Print("\n%d %s: %s, played by %s%s%s%s\n", k.Number, k.Role, mode, cmp.Or(k.Member, k.Seat),
			console.Labelled("\n  hint: ", k.TaskHint), console.Labelled("\n  handoff: ", k.HandoffNote),
			console.Labelled("\n  skills: ", strings.Join(k.Skills, ", ")))
		if loop := k.Loop; loop != nil {
			required := map[bool]string{true: "; without it nothing is applied"}[loop.RequirePass]
			g.IO.Print("  back to stage %d until %s PASS, %d rounds at most%s\n",
				loop.BackTo, loop.Marker, loop.Rounds, required)
		}
	}
	return nil
}
