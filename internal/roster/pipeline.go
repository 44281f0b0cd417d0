package roster

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Role is the prompt, the player and the authority under which a stage runs.
type Role struct {
	Prompt   string   `json:"prompt"`
	Seat     string   `json:"seat,omitzero"`   // or a member's name; the default executor when empty
	Member   string   `json:"member,omitzero"` // in place of the seat
	Mode     Mode     `json:"mode,omitzero"`
	Skills   []string `json:"skills,omitzero"`
	Web      bool     `json:"web,omitzero"`
	Delegate Delegate `json:"delegate,omitzero"`
}

// Mode is what a stage may do. The zero Mode only reads.
type Mode string

// Works reports whether the stage may edit files and run commands.
func (m Mode) Works() bool { return m == "worker" || m == "build" }

var modes = []string{"consult", "worker", "plan", "build"}

// Delegate says whether a pipeline may hand work to a role. The zero Delegate allows it.
type Delegate string

// The values of a role's delegate.
const (
	Allow Delegate = "allow"
	Ask   Delegate = "ask"
	Deny  Delegate = "deny"
)

// Pipeline is a named chain of stages, as it is written. Roster.Chain makes it ready to run.
type Pipeline struct {
	Description string   `json:"description,omitzero"`
	Tags        []string `json:"tags,omitzero"`
	Type        string   `json:"type,omitzero"`
	Stages      []Stage  `json:"stages,omitzero"`
	Loop        *Loop    `json:"loop,omitzero"`
}

// Stage is a role with what this pipeline adds to it, or else another pipeline.
type Stage struct {
	Role        string   `json:"role,omitzero"`
	Pipeline    string   `json:"pipeline,omitzero"`
	Mode        Mode     `json:"mode,omitzero"`
	TaskHint    string   `json:"task_hint,omitzero"`
	HandoffNote string   `json:"handoff_note,omitzero"`
	Skills      []string `json:"skills,omitzero"`
}

// Loop is a block of stages that repeats until its last one passes the work.
type Loop struct {
	From          StageRef `json:"from"`
	Until         StageRef `json:"until"`
	MaxIterations *int     `json:"max_iterations,omitzero"`
	Verdict       string   `json:"verdict,omitzero"`
	RequirePass   bool     `json:"require_pass,omitzero"`
}

// StageRef is a stage's name, or its index from zero.
type StageRef string

// MarshalJSON writes an index as a number.
func (s StageRef) MarshalJSON() ([]byte, error) {
	if i, err := strconv.Atoi(string(s)); err == nil {
		return json.Marshal(i)
	}
	return json.Marshal(string(s))
}

// UnmarshalJSON reads either form.
func (s *StageRef) UnmarshalJSON(data []byte) error {
	if _, err := strconv.Atoi(string(data)); err == nil {
		*s = StageRef(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// PipelineNames lists the pipelines, sorted.
func (r *Roster) PipelineNames() []string { return slices.Sorted(maps.Keys(r.Pipelines)) }

// decodeByName lays each entry over the earlier layers' entry of the same name.
func decodeByName[T any](l *loader, n node, all *map[string]T, valid func(name string) bool, rule string) {
	if *all == nil {
		*all = map[string]T{}
	}
	for _, e := range l.entriesBut(n, func(name string) bool { return strings.HasPrefix(name, "_") || name == "$schema" }) {
		if !valid(e.name) {
			l.problem(e.nameAt, e.key, "%.64q cannot be %s", e.name, rule)
		} else if value := (*all)[e.name]; e.kind() != 'n' {
			l.decode(e.node, reflect.ValueOf(&value).Elem())
			(*all)[e.name] = value
		}
	}
}

// decodeStage takes a bare name for a role's.
func (l *loader) decodeStage(n node, stage *Stage) {
	if n.kind() == '"' {
		stage.Role = n.literal().String()
		return
	}
	l.decodeStruct(n, reflect.ValueOf(stage).Elem())
}

// validatePipelines refuses a word that means nothing. A chain that cannot run gets
// only a warning here, so that it stops no run but its own.
func (l *loader) validatePipelines() {
	r := &l.roster
	word := func(key, what, value string, valid ...string) {
		if value != "" {
			l.oneOf(key, what, value, valid)
		}
	}
	for name, role := range r.Roles {
		word("roles."+name+".mode", "a mode", string(role.Mode), modes...)
		word("roles."+name+".delegate", "a setting", string(role.Delegate), words([]Delegate{Allow, Ask, Deny})...)
	}
	for _, name := range r.PipelineNames() {
		key := "pipelines." + name
		word(key+".type", "a type", r.Pipelines[name].Type, "sequential")
		for i, stage := range r.Pipelines[name].Stages {
			word(indexed(key+".stages", i)+".mode", "a mode", string(stage.Mode), modes...)
		}
		if _, err := r.Chain(name); err != nil && l.origins[key].layer.kind != BundledLayer {
			l.doubt(key, "%v", err)
		}
	}
}
