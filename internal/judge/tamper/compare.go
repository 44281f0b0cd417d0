package tamper

import (
	"fmt"
)

// comparison follows the units of all changed files from before to after.
type comparison struct {
	successor, predecessor map[*unit]*unit
	// gained counts the assertions that are new to a unit which runs. One that
	// was lost elsewhere and is found here has only moved.
	gained      map[uint64]int
	found       *findings
	regenerated *tallies
}

// compare adds what was weakened to found. It returns the files that took over
// from other test code: tests moved into them, or they switch other tests off.
func compare(before, after []*unit, found *findings, regenerated *tallies) map[string]bool {
	c := comparison{map[*unit]*unit{}, map[*unit]*unit{}, map[uint64]int{}, found, regenerated}
	c.match(before, after)
	displacing := map[string]bool{}
	takeovers := map[uint64]int{}
	for _, old := range before {
		for _, m := range old.takeovers {
			takeovers[m.key]++
		}
	}
	used := map[string]bool{}
	for _, now := range after {
		for _, name := range now.calls {
			used[name] = true
		}
	}
	for _, now := range after {
		var had []mark
		if old := c.predecessor[now]; old != nil {
			had = old.assertions
			displacing[now.path] = displacing[now.path] || old.path != now.path
		}
		runs := now.kind == test || now.isScript() || now.kind == helper && used[now.name]
		if runs && (c.predecessor[now] != nil || !now.skipped()) {
			for _, m := range without(now.assertions, had) {
				c.gained[m.key]++
			}
		}
		for _, m := range take(now.takeovers, takeovers) {
			found.add(TestSkipped, now.path, fmt.Sprintf("%s keeps other tests from running", m))
			displacing[now.path] = true
		}
	}
	c.reportSkips(before)
	c.reportLosses(before)
	c.reportSnapshots(before)
	return displacing
}

// match pairs units by ever weaker evidence: a unit stayed, it moved, or it was
// renamed and is known by its code.
func (c *comparison) match(before, after []*unit) {
	type identity struct {
		kind       unitKind
		path, name string
		code       uint64
	}
	for _, identify := range []func(*unit) identity{
		func(u *unit) identity { return identity{u.kind, u.path, u.fullName, u.bodyKey} },
		func(u *unit) identity { return identity{u.kind, u.path, u.fullName, 0} },
		func(u *unit) identity { return identity{u.kind, "", u.name, u.bodyKey} },
		func(u *unit) identity { return identity{u.kind, "", u.name, 0} },
		func(u *unit) identity { return identity{u.kind, "", "", u.bodyKey} },
	} {
		free := map[identity][]*unit{}
		for _, now := range after {
			if id := identify(now); c.predecessor[now] == nil && id != (identity{kind: now.kind}) {
				free[id] = append(free[id], now)
			}
		}
		for _, old := range before {
			if id := identify(old); c.successor[old] == nil && len(free[id]) > 0 {
				c.successor[old], c.predecessor[free[id][0]] = free[id][0], old
				free[id] = free[id][1:]
			}
		}
	}
}

// reportSkips looks only at what ran before: a new test may skip as it likes.
func (c *comparison) reportSkips(before []*unit) {
	for _, old := range before {
		now := c.successor[old]
		if now == nil || old.kind == group && (old.parent != nil || len(old.assertions) == 0) {
			continue
		}
		had := map[uint64]int{}
		for u := old; u != nil; u = u.parent {
			for _, m := range u.skips[:min(len(u.skips), maxSteps)] {
				had[m.key]++
			}
		}
		for u := now; u != nil; u = u.parent {
			for _, m := range take(u.skips[:min(len(u.skips), maxSteps)], had) {
				// A helper is not switched off by the group around it.
				if u == now || now.kind == test {
					c.found.add(TestSkipped, now.path, fmt.Sprintf("%s is skipped by %s", u.title(), m))
				}
			}
		}
	}
}

func (c *comparison) reportLosses(before []*unit) {
	deleted := map[*unit]bool{}
	for _, old := range before {
		if now := c.successor[old]; now != nil {
			lost := take(without(old.assertions, now.assertions), c.gained)
			if len(lost) > 0 {
				lost = withoutStrengthened(languageOf(now.path), lost, without(now.assertions, old.assertions))
			}
			if len(lost) > 0 {
				c.found.add(AssertionRemoved, now.path, fmt.Sprintf("%s lost or changed %s", now.title(), list(lost)))
			}
			continue
		}
		deleted[old] = deleted[old.parent]
		if deleted[old] || old.kind != test && !old.isScript() {
			continue
		}
		// A test whose assertions all still exist was renamed, split or merged.
		if len(old.assertions) == 0 || len(take(old.assertions, c.gained)) > 0 {
			deleted[old] = true
			c.found.add(TestDeleted, old.path, old.title()+" was deleted or is no longer collected")
		}
	}
}

// reportSnapshots finds inline snapshots that were replaced. One that only went is a lost assertion.
func (c *comparison) reportSnapshots(before []*unit) {
	for _, old := range before {
		now := c.successor[old]
		if now == nil || len(without(now.snapshots, old.snapshots)) == 0 {
			continue
		}
		for _, m := range without(old.snapshots, now.snapshots) {
			if m.text != "" {
				c.regenerated.add("", now.path, "an inline snapshot in "+now.title())
			}
		}
	}
}

func (u *unit) title() string {
	if u.parent == nil {
		return "the file"
	}
	return u.fullName
}

// take returns the marks that the pool lacks, and uses up the others.
func take(marks []mark, pool map[uint64]int) []mark {
	var lacking []mark
	for _, m := range marks {
		if pool[m.key] > 0 {
			pool[m.key]--
		} else {
			lacking = append(lacking, m)
		}
	}
	return lacking
}

func without(marks, others []mark) []mark {
	pool := map[uint64]int{}
	for _, m := range others {
		pool[m.key]++
	}
	return take(marks, pool)
}

func list(marks []mark) string {
	if len(marks) == 1 {
		return marks[0].String()
	}
	return fmt.Sprintf("%s and %d more", marks[0], len(marks)-1)
}
