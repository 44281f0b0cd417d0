package squad

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/glob"
	"agent-team/internal/roster"
)

// Selection is the library's answer to a task.
type Selection struct {
	Squads   []Squad  // the strongest first; no two own one path
	Evidence []string // a line each, to print
	Warnings []string
	Reason   string // why there are fewer than two
}

// Select chooses the squads for a task in a project that has these files. An
// unknown id in pinned, or more than Max of them, is a *fail.Error with exit code 2.
func Select(r *roster.Roster, task string, files []string, pinned []string) (Selection, error) {
	var sel Selection
	pins, err := sel.pins(r, pinned)
	if err != nil {
		return Selection{}, err
	}
	if !r.Rules.Squads {
		sel.Reason = "rules.squads is off"
		if len(pinned) > 0 {
			warning := "rules.squads is off, so pinning " + strings.Join(pinned, ", ") + " has no effect"
			sel.Warnings = append(sel.Warnings, warning)
		}
		return sel, nil
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return strings.HasPrefix(file, ".team/") })
	slices.Sort(files)
	tree, sources := glob.NewTree(files), sourceKinds(files)
	var field []*candidate
	var passed []string
	said := phrase(task)
	for _, id := range r.SquadIDs() {
		c := newCandidate(Squad{id, r.Squads[id]}, pins[id], said)
		if c.pin.by == "" && (!r.Rules.SquadLibrary || c.Match.Priority < 0 || len(c.words) == 0) {
			continue
		}
		c.inspect(tree, sources)
		if why := c.unfit(c.claims); why != "" {
			passed = append(passed, fmt.Sprintf("not %s: %s", id, why))
		} else {
			field = append(field, c)
		}
	}
	slices.SortStableFunc(field, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.pin.rank, a.pin.rank), cmp.Compare(b.score(), a.score()))
	})
	sel.admit(field)
	sel.Evidence = append(sel.Evidence, passed...)
	sel.explain(r, len(sel.Evidence) > 0)
	return sel, nil
}

// pin is a squad's rank before any evidence. The higher rank wins a contest.
type pin struct {
	rank int
	by   string // "" for a squad that is not pinned
}

// pins ranks the run's pins above the project's, and each list in its order.
func (sel *Selection) pins(r *roster.Roster, pinned []string) (map[string]pin, error) {
	pins := map[string]pin{}
	add := func(id, by string) {
		if _, repeated := pins[id]; !repeated {
			pins[id] = pin{len(r.Squads) - len(pins), by}
		}
	}
	for _, id := range pinned {
		if _, err := r.Squad(id); err != nil {
			return nil, err
		}
		add(id, "pinned for this run")
	}
	if len(pins) > Max {
		return nil, fail.Usage("%d squads are pinned, and a run has at most %d", len(pins), Max)
	}
	for _, id := range r.Project.Squads {
		if _, err := r.Squad(id); err != nil {
			sel.Warnings = append(sel.Warnings, fmt.Sprintf("project.squads: %v", err))
		} else {
			add(id, "pinned by project.squads")
		}
	}
	return pins, nil
}

// admit takes the strongest of the field. One whom the contests leave too little
// drops out, and they are held again, since it may have won paths itself.
func (sel *Selection) admit(field []*candidate) {
	var passed []string
	pass := func(c *candidate, why string) {
		if c.pin.by != "" {
			sel.Warnings = append(sel.Warnings, fmt.Sprintf("%s is %s but left out: %s", c.ID, c.pin.by, why))
		} else {
			passed = append(passed, fmt.Sprintf("not %s: %s", c.ID, why))
		}
	}
	for {
		top := field[:min(len(field), Max)]
		holdings := contest(top)
		loser := -1
		for i, h := range holdings {
			if h.whyDropped() != "" {
				loser = i
			}
		}
		if loser >= 0 {
			pass(top[loser], holdings[loser].whyDropped())
			field = slices.Delete(field, loser, loser+1)
			continue
		}
		for _, c := range field[len(top):] {
			pass(c, fmt.Sprintf("a run has at most %d squads", Max))
		}
		var lost []string
		for _, h := range holdings {
			sq := h.Squad
			sq.Owns = h.owns()
			sel.Squads, sel.Evidence = append(sel.Squads, sq), append(sel.Evidence, h.evidence())
			lost = append(lost, h.losses()...)
		}
		sel.Evidence = slices.Concat(sel.Evidence, lost, passed)
		return
	}
}

func (sel *Selection) explain(r *roster.Roster, considered bool) {
	switch {
	case len(sel.Squads) >= 2:
	case len(sel.Squads) == 1:
		sel.Reason = "only " + sel.Squads[0].ID + " is selected"
	case !r.Rules.SquadLibrary:
		sel.Reason = "rules.squad_library is off"
	case considered:
		sel.Reason = "no squad that the task names fits the project's files"
	default:
		sel.Reason = "no word of the task names a squad"
	}
}
