package roster

import (
	"slices"
)

// needsTrust lists the keys of the project's file that are not known to be
// harmless. It names only the exceptions, so a new key needs trust by default.
func (l *loader) needsTrust(file *layer) []string {
	tight := tightened(l.belowProject().roster.Rules, l.roster.Rules)
	keys := []string{}
	for _, e := range file.top().entries() {
		empty := (e.kind() == '{' || e.kind() == '[') && len(e.entries())+len(e.elements()) == 0
		switch {
		case isRemark(e.name), empty, e.name == "version", e.name == "policies":
		case e.name == "rules":
			for _, rule := range e.entries() {
				if !isRemark(rule.name) && !tight[rule.name] {
					keys = append(keys, rule.key)
				}
			}
		default:
			keys = append(keys, e.key)
		}
	}
	return keys
}

// tightened says of each rule whether now is at least as strict as was.
func tightened(was, now Rules) map[string]bool {
	return map[string]bool{
		// Fewer audits check less and more audits spend more, so neither way is stricter.
		"max_audit_cycles":  now.MaxAuditCycles == was.MaxAuditCycles,
		"max_rework_cycles": now.MaxReworkCycles <= was.MaxReworkCycles,
		"max_subtasks":      now.MaxSubtasks <= was.MaxSubtasks,
		"max_parallel":      now.MaxParallel <= was.MaxParallel,
		"max_calls":         now.MaxCalls <= was.MaxCalls,
		"max_team_depth":    now.MaxTeamDepth <= was.MaxTeamDepth,
		"memory":            was.Memory || !now.Memory,
		"call_timeout":      now.CallTimeout <= was.CallTimeout,
		"gate_timeout":      now.GateTimeout <= was.GateTimeout,
		"gate_retries":      now.GateRetries <= was.GateRetries,
		"budget_usd":        was.BudgetUSD == nil || now.BudgetUSD != nil && *now.BudgetUSD <= *was.BudgetUSD,
		"commit":            was.Commit || !now.Commit,
		"independence":      rises(was.Independence, now.Independence, ByMember, ByModel, ByProvider),
		"confine":           rises(was.Confine, now.Confine, ConfineOff, ConfineAuto, ConfineRequire),
		"writable":          !slices.ContainsFunc(now.Writable, func(dir string) bool { return !slices.Contains(was.Writable, dir) }),
		"no_work_dirs":      true, // it adds up
		// On, squads run commands of their own; off, their fences and gates are gone.
		"squads":        now.Squads == was.Squads,
		"squad_library": now.SquadLibrary == was.SquadLibrary,
	}
}

func rises[T comparable](was, now T, scale ...T) bool {
	return slices.Index(scale, now) >= slices.Index(scale, was)
}
