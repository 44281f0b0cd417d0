package squad

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/plan"
)

// Clauses lists the part of a contract that binds a subtask: its squad's, or all of it for an unassigned one.
func Clauses(contract []plan.Clause, s plan.Subtask) []plan.Clause {
	return slices.DeleteFunc(slices.Clone(contract), func(c plan.Clause) bool {
		return s.Squad != "" && c.Provider != s.Squad && !slices.Contains(c.Consumers, s.Squad)
	})
}

// resolve finds the squad that a planner means: the one with that id, else the only one with those words in its id.
func resolve(squads []Squad, name string) (string, error) {
	ids := IDs(squads)
	if id := strings.ToLower(name); slices.Contains(ids, id) {
		return id, nil
	}
	unrelated := func(id string) bool { return !strings.Contains(phrase(id), phrase(name)) }
	near := slices.DeleteFunc(slices.Clone(ids), unrelated)
	switch len(near) {
	case 0:
		return "", fmt.Errorf("%.64q is none of the squads, which are %s", name, strings.Join(ids, ", "))
	case 1:
		return near[0], nil
	default:
		return "", fmt.Errorf("%.64q is ambiguous: it could be %s", name, strings.Join(near, " or "))
	}
}

// resolveContract turns every party of a clause into a squad's id.
func (r *Routing) resolveContract() error {
	r.Plan.Contract = slices.Clone(r.Plan.Contract)
	for i := range r.Plan.Contract {
		c := &r.Plan.Contract[i]
		if c.Name == "" {
			return fmt.Errorf("clause %d of the contract has no name", i+1)
		}
		if err := r.resolveClause(c); err != nil {
			return fmt.Errorf("clause %q: %w", c.Name, err)
		}
		if c.Spec == "" {
			r.warn("clause %q has no spec, so each side must guess it", c.Name)
		}
	}
	if len(r.Plan.Contract) == 0 {
		r.warn("the plan has no contract, so the squads have agreed on no interface")
	}
	return nil
}

func (r *Routing) resolveClause(c *plan.Clause) (err error) {
	if c.Provider == "" {
		return errors.New("it has no provider")
	}
	c.Provider, err = resolve(r.Squads, c.Provider)
	if err != nil {
		return fmt.Errorf("its provider %w", err)
	}
	var consumers []string
	for _, name := range c.Consumers {
		id, err := resolve(r.Squads, name)
		if err != nil {
			return fmt.Errorf("its consumer %w", err)
		}
		if id != c.Provider && !slices.Contains(consumers, id) {
			consumers = append(consumers, id)
		}
	}
	switch {
	case len(consumers) > 0:
	case len(r.Squads) == 2:
		consumers = slices.DeleteFunc(IDs(r.Squads), func(id string) bool { return id == c.Provider })
		r.note("clause %q names no consumer; inferred %s, the only other squad", c.Name, consumers[0])
	default:
		r.warn("clause %q names no consumer, so it binds only %s", c.Name, c.Provider)
	}
	c.Consumers = consumers
	return nil
}

// The criteria that a clause becomes. A lane may have several subtasks, so each answers only for its own share.
const (
	criterionMark = "Contract clause "
	toProvide     = criterionMark + "%q: whatever this subtask provides of it matches it exactly"
	toConsume     = criterionMark + "%q: wherever this subtask uses it, it calls it exactly as written, " +
		"whether or not it exists yet"
)

// addCriteria first drops those of an earlier routing, which a planner may have copied into a revision.
func (r *Routing) addCriteria() {
	for i, s := range r.Plan.Subtasks {
		criteria := WithoutClauses(s).Acceptance
		for _, c := range Clauses(r.Plan.Contract, s) {
			switch s.Squad {
			case "":
			case c.Provider:
				criteria = append(criteria, criterion(toProvide, c))
			default:
				criteria = append(criteria, criterion(toConsume, c))
			}
		}
		if len(criteria) > 0 {
			r.Plan.Subtasks[i].Acceptance = criteria
		}
	}
}

// WithoutClauses is the subtask for a reader who is shown the contract too.
func WithoutClauses(s plan.Subtask) plan.Subtask {
	s.Acceptance = slices.DeleteFunc(slices.Clone(s.Acceptance), isClauseCriterion)
	return s
}

// Unstated are those of the clauses that the subtask's criteria do not spell out.
func Unstated(clauses []plan.Clause, s plan.Subtask) []plan.Clause {
	return filter(clauses, func(c plan.Clause) bool {
		return !slices.Contains(s.Acceptance, criterion(toProvide, c)) && !slices.Contains(s.Acceptance, criterion(toConsume, c))
	})
}

func criterion(format string, c plan.Clause) string {
	return strings.TrimSuffix(fmt.Sprintf(format, c.Name)+": "+c.Spec, ": ")
}

func isClauseCriterion(text string) bool {
	formats := []string{toProvide, toConsume}
	return strings.HasPrefix(text, criterionMark) && slices.ContainsFunc(formats, func(format string) bool {
		_, demand, _ := strings.Cut(format, "%q")
		return strings.Contains(text, demand)
	})
}
