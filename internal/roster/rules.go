package roster

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Rules are the limits and switches of a run, in the order that roster show has them.
// Their defaults are in the bundled team.json. The tags say all else about a rule:
//
//	min     the least whole number; a duration or an amount is always more than zero
//	values  the words that it takes, in rising order
//	items   "paths" for a list of absolute paths
//	safe    which values a project may set without trust, compared with the layers below it:
//	        "lower" or "higher" (or equal), "same" or "any". With no tag it always needs trust
//	resume  "keeps" when a resume keeps the value that the run began with
//	show    "short" when a planner needs it, so that roster show --session has it
type Rules struct {
	MaxSubtasks int      `json:"max_subtasks" min:"1" safe:"lower" show:"short" resume:"keeps"`
	MaxParallel int      `json:"max_parallel" min:"1" safe:"lower" show:"short"`
	MaxCalls    int      `json:"max_calls" min:"1" safe:"lower" show:"short"`
	BudgetUSD   *float64 `json:"budget_usd" safe:"lower" show:"short"` // nil for no limit
	Commit      bool     `json:"commit" safe:"lower" show:"short" resume:"keeps"`

	Independence Independence `json:"independence" values:"member model provider" safe:"higher" resume:"keeps"`

	// Fewer audits check less and more audits spend more, so neither way is safe.
	MaxAuditCycles  int      `json:"max_audit_cycles" min:"1" safe:"same" resume:"keeps"`
	MaxReworkCycles int      `json:"max_rework_cycles" min:"0" safe:"lower" resume:"keeps"`
	CallTimeout     Duration `json:"call_timeout" safe:"lower"`
	GateTimeout     Duration `json:"gate_timeout" safe:"lower"`

	// On, squads run commands of their own; off, their fences and gates are gone.
	Squads       bool `json:"squads" safe:"same"`
	SquadLibrary bool `json:"squad_library" safe:"same"` // select from the library without a pin

	GateRetries    int      `json:"gate_retries" min:"0" safe:"lower"`
	Repros         bool     `json:"repros" safe:"lower"`                  // run the scripts that judges give with their findings
	MaxExperiments int      `json:"max_experiments" min:"0" safe:"lower"` // rounds in one verdict
	MaxTeamDepth   int      `json:"max_team_depth" min:"1" safe:"lower"`
	Memory         bool     `json:"memory" safe:"lower"` // for the protocol; a pipeline always has one
	Confine        Confine  `json:"confine" values:"off auto require" safe:"higher"`
	Writable       []string `json:"writable,omitzero" items:"paths" safe:"lower"`
	Readable       []string `json:"readable,omitzero" items:"paths" safe:"lower"`
	PassEnv        []string `json:"pass_env,omitzero" safe:"lower"` // names or globs of variables
	Network        Network  `json:"network,omitzero" safe:"lower"`
	NoWorkDirs     []string `json:"no_work_dirs,omitzero" items:"paths" safe:"any" roster:"adds"`
	OnFinish       string   `json:"on_finish,omitzero"` // a shell command
}

// Confine says whether the operating system must confine members and gates.
type Confine string

// The values of rules.confine.
const (
	ConfineAuto    Confine = "auto"
	ConfineRequire Confine = "require"
	ConfineOff     Confine = "off"
)

// Rule is one of the Rules, with its value.
type Rule struct {
	Key   string
	field reflect.StructField
	value reflect.Value
}

// All yields every rule.
func (r *Rules) All() iter.Seq[Rule] {
	return func(yield func(Rule) bool) {
		for field, value := range reflect.ValueOf(r).Elem().Fields() {
			if !yield(Rule{jsonKey(field), field, value}) {
				return
			}
		}
	}
}

// Resumed returns the rules of a run that began with recorded, and is resumed under r.
func (r Rules) Resumed(recorded Rules) Rules {
	for rule := range r.All() {
		if rule.field.Tag.Get("resume") == "keeps" {
			rule.value.Set(rule.in(recorded).value)
		}
	}
	return r
}

// in returns the same rule with the value that it has in other.
func (r Rule) in(other Rules) Rule {
	r.value = reflect.ValueOf(other).FieldByIndex(r.field.Index)
	return r
}

// Short reports whether a planner needs to know the rule.
func (r Rule) Short() bool { return r.field.Tag.Get("show") == "short" }

// String is the key and the value, for people.
func (r Rule) String() string {
	if network, ok := r.value.Interface().(Network); ok && !network.IsList() {
		return r.Key + " " + openNetwork
	}
	value := reflect.Indirect(r.value)
	if !value.IsValid() || (value.Kind() == reflect.Slice || value.Kind() == reflect.String) && value.Len() == 0 {
		return r.Key + " none"
	}
	return fmt.Sprint(r.Key, " ", value)
}

func (r Rule) values() []string { return strings.Fields(r.field.Tag.Get("values")) }

// safeOver reports whether a project may set the rule without trust, where the layers below it have these rules.
func (r Rule) safeOver(below Rules) bool {
	was := r.in(below)
	switch r.field.Tag.Get("safe") {
	case "lower":
		return r.atMost(was)
	case "higher":
		return was.atMost(r)
	case "same":
		return r.atMost(was) && was.atMost(r)
	default:
		return r.field.Tag.Get("safe") == "any"
	}
}

// atMost orders two values of one rule. A list is at most another when it holds nothing else.
func (r Rule) atMost(other Rule) bool {
	switch value := r.value.Interface().(type) {
	case bool:
		return !value || other.value.Bool()
	case *float64:
		return other.value.IsNil() || value != nil && *value <= other.value.Elem().Float()
	case Network:
		return value.within(other.value.Interface().(Network))
	case []string:
		allowed := other.value.Interface().([]string)
		return !slices.ContainsFunc(value, func(item string) bool { return !slices.Contains(allowed, item) })
	}
	if words := r.values(); len(words) > 0 {
		return slices.Index(words, r.value.String()) <= slices.Index(words, other.value.String())
	}
	return r.value.Int() <= other.value.Int()
}

func (l *loader) validateRule(r Rule) {
	key := "rules." + r.Key
	switch value := r.value.Interface().(type) {
	case int:
		if least, err := strconv.Atoi(r.field.Tag.Get("min")); err == nil {
			l.atLeast(key, value, least)
		}
	case Duration:
		if value <= 0 {
			l.refuse(key, "must be more than zero, found %s", value)
		}
	case *float64:
		if value != nil && *value <= 0 {
			l.refuse(key, "must be more than zero, or null for no limit, found %v", *value)
		}
	case Network:
		l.validateNetwork(key, value)
	case []string:
		if r.field.Tag.Get("items") == "paths" {
			l.absolute(key, value)
		}
	}
	if words := r.values(); len(words) > 0 {
		l.oneOf(key, "a setting", r.value.String(), words)
	}
}
