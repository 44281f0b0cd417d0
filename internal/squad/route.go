package squad

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/glob"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

// NoIntegration is the warning for a plan without an integration test. A caller
// who knows of the project's own integration gates may drop it.
const NoIntegration = "the plan has no integration command, so nothing tests that the squads' parts fit"

// Routing is a plan as the squads carry it out.
type Routing struct {
	Plan     *plan.Plan
	Squads   []Squad // with two or more, even those that got no subtask, since their files are still theirs
	Notes    []string
	Warnings []string
}

func (r *Routing) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Routing) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Route gives the subtasks of a plan to the selected squads, or to those that it
// proposes when fewer than two are selected. An error means that the plan is not
// valid for squads. p is never changed, and a routed plan routes to itself.
//
// What a subtask becomes depends only on itself, those that it waits for and its
// squad's clauses, so a change elsewhere in the plan keeps its verified work valid.
func Route(p *plan.Plan, selected []Squad, files []string) (Routing, error) {
	copied := *p
	copied.Subtasks = slices.Clone(p.Subtasks)
	r := Routing{Plan: &copied}
	if err := r.chooseSquads(selected); err != nil {
		return Routing{}, err
	}
	if len(r.Squads) < 2 {
		r.staffAlone()
		return r, nil
	}
	cuts, err := r.assign(files)
	if err != nil {
		return Routing{}, err
	}
	if busy := r.busy(cuts); len(busy) < 2 {
		r.Squads, r.Notes = busy, nil
		if len(busy) == 0 {
			r.note("one stream: no subtask lies wholly in one squad's files")
		} else {
			r.note("one stream: only %s has subtasks of its own", busy[0].ID)
		}
		return r, nil
	}
	if err := r.resolveContract(); err != nil {
		return Routing{}, err
	}
	r.cut(cuts)
	r.addCriteria()
	r.rewire()
	for _, sq := range r.Squads {
		if strings.TrimSpace(sq.Acceptance) == "" {
			r.warn("%s has no acceptance command, so its part is not proved alone", sq.ID)
		}
	}
	if r.Plan.IntegrationTest == "" {
		r.warn(NoIntegration)
	}
	return r, nil
}

// chooseSquads settles which squads there are.
func (r *Routing) chooseSquads(selected []Squad) error {
	proposed := r.Plan.Squads
	isNew := func(p plan.Proposal) bool { return !slices.Contains(IDs(selected), strings.ToLower(p.ID)) }
	if len(selected) == 1 && len(proposed) == 1 && isNew(proposed[0]) { // it is proposed as the other half
		proposed = []plan.Proposal{{ID: selected[0].ID}, proposed[0]}
	}
	if len(selected) >= 2 || len(proposed) <= len(selected) {
		r.Squads = slices.Clone(selected)
		if slices.ContainsFunc(proposed, func(p plan.Proposal) bool { return !describes(p, selected) }) {
			r.warn("the plan's own squads are not used, since the run has selected %s", strings.Join(IDs(selected), ", "))
		}
		return disjoint(r.Squads)
	}
	if len(proposed) > Max {
		return fmt.Errorf("the plan proposes %d squads, and a run has at most %d", len(proposed), Max)
	}
	for _, p := range proposed {
		sq := Squad{ID: strings.ToLower(p.ID)}
		if len(selected) == 1 && selected[0].ID == sq.ID {
			sq = selected[0] // the planner may redraw its boundary, but its seats stay
		}
		if len(p.Owns) > 0 {
			sq.Owns = p.Owns
		}
		sq.Charter, sq.Acceptance = cmp.Or(sq.Charter, p.Charter), cmp.Or(sq.Acceptance, p.Acceptance)
		if err := r.check(sq); err != nil {
			return err
		}
		r.Squads = append(r.Squads, sq)
	}
	r.note("the planner proposes the squads: %s", strings.Join(IDs(r.Squads), ", "))
	return disjoint(r.Squads)
}

func (r *Routing) check(sq Squad) error {
	switch {
	case !roster.ValidSquadID(sq.ID):
		return fmt.Errorf("%.64q cannot be a squad's id: %s", sq.ID, roster.SquadIDRule)
	case slices.Contains(IDs(r.Squads), sq.ID):
		return fmt.Errorf("two squads are called %s", sq.ID)
	case len(sq.Owns) == 0:
		return fmt.Errorf("squad %s owns no files", sq.ID)
	}
	for _, text := range sq.Owns {
		if _, err := glob.Parse(text); err != nil {
			return fmt.Errorf("squad %s owns %.64q, which is not a glob: %w", sq.ID, text, err)
		}
	}
	return nil
}

// staffAlone gives every subtask to the only squad, if there is one.
func (r *Routing) staffAlone() {
	id := strings.Join(IDs(r.Squads), "")
	for i := range r.Plan.Subtasks {
		r.Plan.Subtasks[i].Squad = id
	}
	if id == "" {
		r.note("one stream: no squad is selected or proposed")
	} else {
		r.note("one stream: %s is the only squad", id)
	}
}

// assign sets each subtask's squad, and returns by id the ownership of those that must be cut.
func (r *Routing) assign(files []string) (map[string]ownership, error) {
	all, cuts := bordersOf(r.Squads), map[string]ownership{}
	for i, s := range r.Plan.Subtasks {
		g, id := all.ownershipOf(s, files), ""
		switch {
		case s.Kind == plan.Question:
		case len(s.Files) == 0 && s.Squad != "":
			var err error
			id, err = resolve(r.Squads, s.Squad)
			if err != nil {
				return nil, fmt.Errorf("subtask %s: %w", s.ID, err)
			}
		case isPiece(s) && slices.Equal(g.squads, []string{s.Squad}):
			id = s.Squad
		case len(s.Files) == 0:
			r.note("%s belongs to no squad: it lists no files", s.ID)
		case g.unowned != "":
			r.note("%s stays whole: no squad owns %s", s.ID, g.unowned)
		case testsSeam(s, len(g.squads)):
			r.note("%s stays whole: it tests across the seam", s.ID)
		case len(g.squads) > 1:
			cuts[s.ID] = g
		default:
			id = g.squads[0]
			if s.Squad != "" {
				if asked, _ := resolve(r.Squads, s.Squad); asked != id {
					r.note("%s goes to %s, which owns its files, and not to %s", s.ID, id, s.Squad)
				}
			}
		}
		r.Plan.Subtasks[i].Squad = id
	}
	return cuts, nil
}

// busy lists the squads that have a subtask, or will have a piece of one.
func (r *Routing) busy(cuts map[string]ownership) []Squad {
	return slices.DeleteFunc(slices.Clone(r.Squads), func(sq Squad) bool {
		return !slices.ContainsFunc(r.Plan.Subtasks, func(s plan.Subtask) bool {
			return s.Squad == sq.ID || slices.Contains(cuts[s.ID].squads, sq.ID)
		})
	})
}
