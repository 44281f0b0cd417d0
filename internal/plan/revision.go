package plan

import (
	"cmp"
	"reflect"
	"slices"
)

// keep fills in what a revision leaves as it was: the named subtasks, and each key of the whole that it omits.
func (p *Plan) keep(before *Plan, ids []string, problems *Problems) {
	if before == nil {
		problems.add(`there is no earlier plan to "keep" subtasks of; give each subtask in full`)
		return
	}
	for _, id := range ids {
		if _, known := before.Subtask(id); !known {
			problems.add(`"keep" names %q, which is no subtask of the plan so far`, id)
		}
	}
	var all []Subtask
	for _, old := range before.Subtasks {
		if now, revised := p.Subtask(old.ID); revised {
			all = append(all, now)
			at := slices.IndexFunc(p.Subtasks, func(s Subtask) bool { return s.ID == old.ID })
			p.Subtasks = slices.Delete(p.Subtasks, at, at+1)
		} else if slices.Contains(ids, old.ID) {
			all = append(all, old)
		}
	}
	p.Subtasks = append(all, p.Subtasks...)
	p.Summary = cmp.Or(p.Summary, before.Summary)
	p.IntegrationTest = cmp.Or(p.IntegrationTest, before.IntegrationTest)
	if p.Squads == nil {
		p.Squads = before.Squads
	}
	if p.Contract == nil {
		p.Contract = before.Contract
	}
}

// Revision is a plan in the short form that ParseRevision reads.
type Revision struct {
	Plan
	Keep []string `json:"keep,omitempty"`
}

// Since returns p with only the ids of the subtasks that are exactly as in before.
func (p *Plan) Since(before *Plan) Revision {
	r := Revision{Plan: *p}
	r.Subtasks = []Subtask{}
	for _, s := range p.Subtasks {
		if was, _ := before.Subtask(s.ID); was.SameWork(s) && was.Tier == s.Tier {
			r.Keep = append(r.Keep, s.ID)
		} else {
			r.Subtasks = append(r.Subtasks, s)
		}
	}
	return r
}

// Changes are the ids of two plans' subtasks, by what the later plan did with each.
type Changes struct{ Kept, Changed, Added, Dropped []string }

// Compare says what p does with the subtasks of before.
func (p *Plan) Compare(before *Plan) Changes {
	var c Changes
	for _, s := range p.Subtasks {
		switch was, known := before.Subtask(s.ID); {
		case !known:
			c.Added = append(c.Added, s.ID)
		case was.SameWork(s):
			c.Kept = append(c.Kept, s.ID)
		default:
			c.Changed = append(c.Changed, s.ID)
		}
	}
	for _, was := range before.Subtasks {
		if _, stays := p.Subtask(was.ID); !stays {
			c.Dropped = append(c.Dropped, was.ID)
		}
	}
	return c
}

// SameWork reports whether the two differ at most in title and tier, neither of which says what the work is.
func (s Subtask) SameWork(other Subtask) bool {
	s.Title, s.Tier = other.Title, other.Tier
	return reflect.DeepEqual(s.withoutEmpty(), other.withoutEmpty())
}

// withoutEmpty makes a subtask the same before and after its trip through JSON.
func (s Subtask) withoutEmpty() Subtask {
	for _, list := range []*[]string{&s.Constraints, &s.Files, &s.DependsOn} {
		if len(*list) == 0 {
			*list = nil
		}
	}
	return s
}
