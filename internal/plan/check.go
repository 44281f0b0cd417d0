package plan

import (
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/sanitize"
)

// check looks at the subtasks together, and leaves each dependency named once and spelled as its id is.
func (p *Plan) check(maxSubtasks int, problems *Problems) {
	if maxSubtasks > 0 && len(p.Subtasks) > maxSubtasks {
		problems.add("the plan has %d subtasks, and the limit (rules.max_subtasks) is %d; merge some",
			len(p.Subtasks), maxSubtasks)
	}
	// Case is ignored because ids become folders, and macOS ignores it there.
	index := map[string]int{}
	var ids []string
	for i, s := range p.Subtasks {
		key := strings.ToLower(s.ID)
		if first, repeated := index[key]; repeated {
			problems.add("subtasks %d and %d have the same id, %q (case does not count); rename one",
				first+1, i+1, s.ID)
		} else if key != "" {
			index[key] = i
			ids = append(ids, sanitize.Line(s.ID, MaxIDLength))
		}
	}
	for i, s := range p.Subtasks {
		var deps []string
		named := map[int]bool{}
		for _, dep := range s.DependsOn {
			target, known := index[strings.ToLower(dep)]
			switch {
			case problems.full():
				return
			case !known:
				dep = sanitize.Line(dep, MaxIDLength)
				problems.add("subtask %q depends on %q, which is not in the plan; %s",
					s.ID, dep, fail.Choices(dep, ids))
			case target == i:
				problems.add("subtask %q depends on itself; remove that dependency", s.ID)
			case !named[target]:
				named[target] = true
				deps = append(deps, p.Subtasks[target].ID)
			}
		}
		p.Subtasks[i].DependsOn = deps
	}
	p.walk(func(loop []string) {
		if !problems.full() {
			problems.add("the dependencies form a cycle, so remove one of them: %s -> %s",
				strings.Join(loop, " -> "), loop[0])
		}
	})
}
