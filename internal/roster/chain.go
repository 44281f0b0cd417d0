package roster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/fail"
)

const (
	defaultIterations = 3
	defaultMarker     = "VERDICT:"
	maxLinks          = 100 // nesting multiplies stages, and every load works them out
)

// Chain is a pipeline made ready to run: its roles filled in, and other pipelines laid out in place.
type Chain struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Links       []Link `json:"stages"`
}

// Link is one stage of a Chain.
type Link struct {
	Role        string   `json:"role"`
	Pipeline    string   `json:"pipeline"` // the one that lists it
	Prompt      string   `json:"prompt"`
	Seat        string   `json:"seat,omitzero"`
	Member      string   `json:"member,omitzero"`
	Works       bool     `json:"worker"`
	Lowered     bool     `json:"lowered,omitzero"` // it was written as a worker, and only reads
	Web         bool     `json:"web,omitzero"`
	Confirm     bool     `json:"confirm,omitzero"`
	Skills      []string `json:"skills,omitzero"`
	TaskHint    string   `json:"task_hint,omitzero"`
	HandoffNote string   `json:"handoff_note,omitzero"`
	Review      *Review  `json:"review,omitzero"` // set on the stage that ends a loop
}

// Review is a loop, as seen from its reviewer.
type Review struct {
	Back        int    `json:"back"` // how many stages before the reviewer the loop begins
	Rounds      int    `json:"max_iterations"`
	Marker      string `json:"verdict"`
	RequirePass bool   `json:"require_pass"`
}

// Judges reports whether the stage gives an opinion of others' work, and so must be independent of them.
func (k Link) Judges() bool {
	return k.Review != nil || !k.Works && (k.Seat == VerifierSeat || k.Seat == AuditorSeat)
}

// Lower takes away the right to edit.
func (k *Link) Lower() { k.Works, k.Lowered = false, k.Lowered || k.Works }

// String is the roles in order, with each loop in brackets.
func (c Chain) String() string {
	roles := make([]string, len(c.Links))
	for i, k := range c.Links {
		roles[i] = k.Role
		if k.Review != nil {
			roles[i-k.Review.Back], roles[i] = "["+roles[i-k.Review.Back], k.Role+"]"
		}
	}
	return strings.Join(roles, " > ")
}

// Chain resolves the named pipeline. The error has exit code 2, and gives the valid names.
func (r *Roster) Chain(name string) (Chain, error) {
	links, err := r.links(name, nil)
	if err != nil {
		return Chain{}, fail.Usage("%w", err)
	}
	return Chain{name, r.Pipelines[name].Description, links}, nil
}

func (r *Roster) links(name string, outer []string) ([]Link, error) {
	p, known := r.Pipelines[name]
	path := append(slices.Clip(outer), name)
	switch {
	case !known:
		return nil, fmt.Errorf("no pipeline is called %.64q; %s", name, fail.Choices(name, r.PipelineNames()))
	case slices.Contains(outer, name):
		return nil, fmt.Errorf("pipelines form a cycle: %s", strings.Join(path, " > "))
	case len(path) > r.Rules.MaxTeamDepth:
		return nil, fmt.Errorf("%s nests deeper than rules.max_team_depth, which is %d",
			strings.Join(path, " > "), r.Rules.MaxTeamDepth)
	case len(p.Stages) == 0:
		roles := strings.Join(slices.Sorted(maps.Keys(r.Roles)), ", ")
		return nil, fmt.Errorf("pipeline %s has no stages; the roles are %s", name, roles)
	}
	var links []Link
	var starts []int // where each stage's links begin
	for i, stage := range p.Stages {
		more, err := r.expand(stage, path)
		if err != nil {
			return nil, fmt.Errorf("stage %d of pipeline %s: %w", i+1, name, err)
		}
		starts, links = append(starts, len(links)), append(links, more...)
		if len(links) > maxLinks {
			return nil, fmt.Errorf("pipeline %s has more than %d stages", name, maxLinks)
		}
	}
	if p.Loop == nil {
		return links, nil
	}
	from, until, err := p.block()
	if err != nil {
		return nil, fmt.Errorf("the loop of pipeline %s: %w", name, err)
	}
	reviewer := &links[starts[until]]
	reviewer.Lower()
	reviewer.Review = &Review{
		Back: starts[until] - starts[from], Rounds: *cmp.Or(p.Loop.MaxIterations, new(defaultIterations)),
		Marker: cmp.Or(strings.TrimSpace(p.Loop.Verdict), defaultMarker), RequirePass: p.Loop.RequirePass,
	}
	return links, nil
}

func (r *Roster) expand(stage Stage, path []string) ([]Link, error) {
	if stage.Pipeline != "" {
		return r.nested(stage, path)
	}
	role, known := r.Roles[stage.Role]
	switch {
	case !known:
		choices := fail.Choices(stage.Role, slices.Sorted(maps.Keys(r.Roles)))
		return nil, fmt.Errorf("no role is called %.64q; %s", stage.Role, choices)
	case role.Delegate == Deny:
		return nil, fmt.Errorf(`the role %s has "delegate": "deny"`, stage.Role)
	case strings.TrimSpace(role.Prompt) == "":
		return nil, fmt.Errorf("the role %s has no prompt", stage.Role)
	}
	link := Link{
		Role: stage.Role, Pipeline: path[len(path)-1], Prompt: role.Prompt,
		Seat: cmp.Or(role.Seat, Default.Seat()), Member: role.Member,
		Works: cmp.Or(stage.Mode, role.Mode).Works(), Web: role.Web, Confirm: role.Delegate == Ask,
		Skills: slices.Concat(role.Skills, stage.Skills), TaskHint: stage.TaskHint, HandoffNote: stage.HandoffNote,
	}
	return []Link{link}, r.checkPlayer(link)
}

// nested lays out another pipeline. The stage that calls it can lower its authority, and never raise it.
func (r *Roster) nested(stage Stage, path []string) ([]Link, error) {
	if stage.Role != "" {
		return nil, errors.New("it names both a role and a pipeline; keep one")
	}
	links, err := r.links(stage.Pipeline, path)
	for i := range links {
		k := &links[i]
		k.Skills, k.TaskHint = slices.Concat(k.Skills, stage.Skills), strings.TrimSpace(stage.TaskHint+"\n"+k.TaskHint)
		if stage.Mode != "" && !stage.Mode.Works() {
			k.Lower()
		}
		if i == len(links)-1 {
			k.HandoffNote = strings.TrimSpace(k.HandoffNote + "\n" + stage.HandoffNote)
		}
	}
	return links, err
}

// block returns the indexes of the loop's first stage and of its reviewer.
func (p Pipeline) block() (from, until int, err error) {
	var stages []string
	for _, stage := range p.Stages {
		stages = append(stages, cmp.Or(stage.Role, stage.Pipeline))
	}
	valid := fmt.Sprintf("the stages are %s (0 to %d)", strings.Join(stages, ", "), len(stages)-1)
	from = p.Loop.From.find(stages, 0)
	until = p.Loop.Until.find(stages, from+1)
	switch {
	case from < 0:
		err = fmt.Errorf("from is %.64q, which names no stage; %s", p.Loop.From, valid)
	case until < 0:
		err = fmt.Errorf("until is %.64q, which names no stage; %s", p.Loop.Until, valid)
	case from >= until:
		err = fmt.Errorf("from (%s) must come before until (%s); %s", stages[from], stages[until], valid)
	case p.Stages[until].Pipeline != "":
		err = fmt.Errorf("until must be the role that reviews, and %s is a pipeline", stages[until])
	case p.Loop.MaxIterations != nil && *p.Loop.MaxIterations < 1:
		err = errors.New("max_iterations must be at least 1")
	}
	return from, until, err
}

// find returns the stage's index, or -1. Of namesakes it prefers the first at or after start.
func (s StageRef) find(stages []string, start int) int {
	if i, err := strconv.Atoi(string(s)); err == nil && i >= 0 && i < len(stages) {
		return i
	}
	if i := slices.Index(stages[start:], string(s)); i >= 0 {
		return start + i
	}
	return slices.Index(stages, string(s))
}
