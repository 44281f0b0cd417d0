// Package plan reads and checks the plan that a model or a person wrote.
//
// A Plan that Parse returned has at least one subtask or question, ids that are safe as a
// folder, a ref and a channel name, and dependencies that exist and form no cycle.
package plan

import (
	_ "embed" // for schema.json
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// The tiers of executor that a subtask can ask for.
const (
	Hard    = "hard"
	Default = "default"
	Trivial = "trivial"
)

// Question is the kind of a subtask that is answered and changes nothing.
const Question = "question"

// Plan is a task cut into subtasks.
type Plan struct {
	Summary         string     `json:"summary,omitempty"`
	IntegrationTest string     `json:"integration_test,omitempty"`
	Subtasks        []Subtask  `json:"subtasks"`
	Questions       []string   `json:"questions,omitempty"` // for the user, who must answer before any work
	Squads          []Proposal `json:"squads,omitempty"`
	Contract        []Clause   `json:"contract,omitempty"`
	AuditResponse   []Response `json:"audit_response,omitempty"`
}

// Subtask is the work of one executor in one worktree.
type Subtask struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Kind        string   `json:"kind,omitempty"`
	Tier        string   `json:"tier"`
	Goal        string   `json:"goal"`
	Constraints []string `json:"constraints,omitempty"`
	Acceptance  []string `json:"acceptance"`
	Test        string   `json:"test,omitempty"`
	Files       []string `json:"files,omitempty"`
	DependsOn   []string `json:"depends_on,omitempty"`
	Squad       string   `json:"squad,omitempty"`
}

// Proposal is a squad that the planner made up for this task. Parse does not
// check it, since a bad one costs the run its squads and not its plan.
type Proposal struct {
	ID         string   `json:"id"`
	Charter    string   `json:"charter,omitempty"`
	Owns       []string `json:"owns,omitempty"`
	Acceptance string   `json:"acceptance,omitempty"`
}

// Clause is an interface that one side provides and others build against.
type Clause struct {
	Name      string   `json:"name"`
	Spec      string   `json:"spec,omitempty"`
	Provider  string   `json:"provider,omitempty"`
	Consumers []string `json:"consumers,omitempty"`
}

// Response is the planner's answer to one finding of the audit.
type Response struct {
	Finding  string `json:"finding"`
	Accepted bool   `json:"accepted"`
	Reason   string `json:"reason,omitempty"`
}

// Subtask returns the subtask with exactly this id.
func (p *Plan) Subtask(id string) (Subtask, bool) {
	i := slices.IndexFunc(p.Subtasks, func(s Subtask) bool { return s.ID == id })
	if i < 0 {
		return Subtask{}, false
	}
	return p.Subtasks[i], true
}

// Ordered returns the subtasks in the plan's order, with each one's dependencies moved ahead of it.
func (p *Plan) Ordered() []Subtask { return p.walk(func([]string) {}) }

// Dependents returns the ids of all that wait for id, directly or not, as Ordered has them.
func (p *Plan) Dependents(id string) []string {
	var ids []string
	reached := map[string]bool{id: true}
	for _, s := range p.Ordered() {
		if slices.ContainsFunc(s.DependsOn, func(dep string) bool { return reached[dep] }) {
			reached[s.ID] = true
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// Dependencies returns all that id waits for, directly or not, as Ordered has them.
func (p *Plan) Dependencies(id string) []Subtask {
	return slices.DeleteFunc(p.Ordered(), func(s Subtask) bool { return !slices.Contains(p.Dependents(s.ID), id) })
}

// Leaves returns the subtasks that nothing depends on, in the plan's order.
func (p *Plan) Leaves() []Subtask {
	needed := map[string]bool{}
	for _, s := range p.Subtasks {
		for _, dep := range s.DependsOn {
			needed[dep] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Subtasks), func(s Subtask) bool { return needed[s.ID] })
}

// walk orders the subtasks depth first, and gives cycle the ids along each loop
// that it meets. That slice is only valid during the call.
func (p *Plan) walk(cycle func(ids []string)) []Subtask {
	index := map[string]int{}
	for i, s := range slices.Backward(p.Subtasks) {
		index[s.ID] = i
	}
	var (
		ordered []Subtask
		path    []string
		visit   func(i int)
	)
	onPath := map[int]int{}
	done := make([]bool, len(p.Subtasks))
	visit = func(i int) {
		if start, looped := onPath[i]; looped {
			cycle(path[start:])
			return
		}
		if done[i] {
			return
		}
		onPath[i], path = len(path), append(path, p.Subtasks[i].ID)
		for _, dep := range p.Subtasks[i].DependsOn {
			if next, ok := index[dep]; ok {
				visit(next)
			}
		}
		delete(onPath, i)
		done[i], path = true, path[:len(path)-1]
		ordered = append(ordered, p.Subtasks[i])
	}
	for i := range p.Subtasks {
		visit(i)
	}
	return ordered
}

//go:embed schema.json
var schema string

// Schema describes a plan to a CLI that can hold a model to a JSON Schema, on
// one line. It uses only keywords that every provider takes, so Parse must still check the result.
func Schema() json.RawMessage { return json.RawMessage(gjson.Get(schema, "@ugly").Raw) }
