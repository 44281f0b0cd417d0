package roster

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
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
