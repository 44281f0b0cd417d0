package squad

import (
	"maps"
	"slices"

	"agent-team/internal/plan"
)

// rewire drops the dependencies that the contract answers. What a subtask got only
// through a dropped one, and still needs, becomes a dependency of its own.
func (r *Routing) rewire() {
	ordered := r.Plan.Ordered()
	before, after := ancestry{}, ancestry{}
	deps := map[string][]string{}
	for _, s := range ordered {
		for _, id := range s.DependsOn {
			before.add(s.ID, id)
			if dep, _ := r.Plan.Subtask(id); r.answered(s, dep) {
				r.note("dropped the dependency of %s on %s: the contract answers it", s.ID, id)
			} else {
				after.add(s.ID, id)
				deps[s.ID] = append(deps[s.ID], id)
			}
		}
		for _, dep := range slices.Backward(ordered) {
			if before[s.ID][dep.ID] && !after[s.ID][dep.ID] && !r.answered(s, dep) {
				r.note("%s now depends on %s directly, which it reached through a dropped dependency", s.ID, dep.ID)
				after.add(s.ID, dep.ID)
				deps[s.ID] = append(deps[s.ID], dep.ID)
			}
		}
	}
	for i, s := range r.Plan.Subtasks {
		r.Plan.Subtasks[i].DependsOn = deps[s.ID]
		for _, id := range deps[s.ID] {
			if dep, _ := r.Plan.Subtask(id); s.Squad != "" && dep.Squad != "" && dep.Squad != s.Squad {
				r.note("%s (%s) waits for %s (%s)", s.ID, s.Squad, dep.ID, dep.Squad)
			}
		}
	}
}

// answered reports whether s can build on a clause in place of dep. A question
// has no squad, so it never can; and who waited for a subtask that was cut waits for all its pieces.
func (r *Routing) answered(s, dep plan.Subtask) bool {
	return !isPiece(dep) && slices.ContainsFunc(r.Plan.Contract, func(c plan.Clause) bool {
		return c.Provider == dep.Squad && slices.Contains(c.Consumers, s.Squad)
	})
}

// ancestry holds, for each subtask, all that it waits for, directly or not.
type ancestry map[string]map[string]bool

func (a ancestry) add(id, dep string) {
	if a[id] == nil {
		a[id] = map[string]bool{}
	}
	a[id][dep] = true
	maps.Copy(a[id], a[dep])
}
