package roster

import (
	"cmp"
	"maps"
	"slices"

	"agent-team/internal/sanitize"
)

func (l *loader) validateAssignment() {
	r := &l.roster
	for _, seat := range slices.Sorted(maps.Keys(r.Assignment)) {
		for i, name := range r.Assignment[seat] {
			key := indexed(seatKey(seat), i)
			l.oneOf(key, "a member", name, names(r.Members))
			if m, _ := r.Member(name); m.isSession() && (seat == AuditorSeat || seat == VerifierSeat) {
				l.doubt(key, "%s is the host session, which never audits or verifies", name)
			}
		}
	}
	for _, seat := range r.Assignment.Extra() {
		if near := nearSeat(sanitize.Line(seat, 64)); near != "" {
			l.doubt(seatKey(seat), "a run does not use this seat; did you mean %q?", near)
		}
	}
}

// validateFirstChoices warns of each seat whose first choice a run would pass over even with every member installed.
func (l *loader) validateFirstChoices() {
	r := &l.roster
	shell, hosted := Staff{Roster: r}, Staff{Roster: r, Hosted: true}
	if len(l.problems) > 0 || hosted.Check() != nil {
		return // there is more wrong than one seat, and that is reported
	}
	planners := []string{holder(hosted.Orchestrator()).Member, holder(shell.Orchestrator()).Member}
	var executors []string
	for _, tier := range Tiers() {
		executors = append(executors, holder(hosted.Executor(tier, nil)).Member, holder(shell.Executor(tier, nil)).Member)
	}
	var squadWorkers []string
	for _, id := range r.SquadIDs() {
		sq, key := r.Squads[id], squadKey(id)
		squadWorkers = slices.Concat(squadWorkers, sq.Worker, sq.Members)
		judges := r.cannotJudgeAny(slices.Concat(sq.Worker, sq.Members, executors))
		l.validateFirstChoice(key+".worker", sq.Worker, hosted.cannotJoin(nil))
		l.validateFirstChoice(key+".reviewer", sq.Reviewer, judges)
		l.validateFirstChoice(key+".tester", sq.Tester, judges)
		l.validateFirstChoice(key+".manager", sq.Manager, cannotConsult)
	}
	objections := map[string]objection{
		OrchestratorSeat: cannotConsult,
		PlannerSeat:      cannotConsult,
		AuditorSeat:      r.cannotJudgeAny(planners),
		VerifierSeat:     r.cannotJudgeAny(slices.Concat(executors, squadWorkers)),
		ReconcilerSeat:   hosted.cannotJoin(nil),
	}
	for _, tier := range Tiers() {
		objections[tier.Seat()] = hosted.cannotJoin(nil)
	}
	for _, seat := range protocolSeats {
		l.validateFirstChoice(seatKey(seat), r.Assignment[seat], objections[seat])
	}
}

// validateFirstChoice looks at the first member of a seat that is enabled, since disabling one is meant to pass over it.
// The bundled seats are not the user's to mend.
func (l *loader) validateFirstChoice(key string, seat []string, unfit objection) {
	for i, name := range seat {
		m, _ := l.roster.Member(name)
		if !m.IsEnabled() {
			continue
		}
		key := indexed(key, i)
		if why := cmp.Or(unfit(m), l.roster.Rules.Excludes(m)); why != "" && l.origins[key].layer.kind != BundledLayer {
			l.doubt(key, "the first choice can never take this seat, and a run passes over it: %s (%s)", name, why)
		}
		return
	}
}

// cannotJudgeAny objects to whoever may judge the work of none of the authors. The host session has a warning of its own.
func (r *Roster) cannotJudgeAny(authors []string) objection {
	return func(m Member) (why string) {
		for _, author := range authors {
			if author == "" {
				continue
			}
			conflict := Staff{Roster: r}.Conflict(m, []string{author})
			if conflict == "" || m.isSession() {
				return cannotConsult(m)
			}
			if author == m.Name {
				conflict = "would judge its own work"
			}
			why = cmp.Or(why, conflict)
		}
		return why
	}
}
