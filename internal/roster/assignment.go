package roster

import (
	"maps"
	"slices"
	"strings"

	"agent-team/internal/fail"
)

// Assignment maps a seat to the names of its members, in order of preference.
// The executor has a seat for each tier: see Tier.Seat.
type Assignment map[string][]string

// The seats that the protocol knows. A roster may add others.
const (
	OrchestratorSeat = "orchestrator"
	PlannerSeat      = "planner"
	AuditorSeat      = "plan_auditor"
	ExecutorSeat     = "executor"
	VerifierSeat     = "verifier"
	ReconcilerSeat   = "reconciler"
)

var protocolSeats = []string{
	OrchestratorSeat, PlannerSeat, AuditorSeat,
	ExecutorSeat, Hard.Seat(), Default.Seat(), Trivial.Seat(),
	VerifierSeat, ReconcilerSeat,
}

// Extra lists, sorted, the seats that the user invented.
func (a Assignment) Extra() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(seat string) bool {
		return slices.Contains(protocolSeats, seat)
	})
}

// Seats reports whether any seat names the member.
func (a Assignment) Seats(name string) bool {
	return slices.Contains(slices.Concat(slices.Collect(maps.Values(a))...), name)
}

// Tier is how hard a subtask is, and so which executor takes it.
type Tier string

// The tiers.
const (
	Trivial Tier = "trivial"
	Default Tier = "default"
	Hard    Tier = "hard"
)

// Tiers lists the tiers from the lowest up.
func Tiers() []Tier { return []Tier{Trivial, Default, Hard} }

// Seat is the tier's key in an Assignment, such as "executor.hard".
func (t Tier) Seat() string { return ExecutorSeat + "." + string(t) }

// above lists the higher tiers, nearest first.
func (t Tier) above() []Tier {
	switch t {
	case Trivial:
		return []Tier{Default, Hard}
	case Hard:
		return nil
	default:
		return []Tier{Hard}
	}
}

// search lists the tiers in the order that an executor is sought: this one, up, then down.
func (t Tier) search() []Tier {
	switch t {
	case Trivial:
		return []Tier{Trivial, Default, Hard}
	case Hard:
		return []Tier{Hard, Default, Trivial}
	default:
		return []Tier{Default, Hard, Trivial}
	}
}

// Executors names a tier's members. A roster that assigns no executor at all
// has every member but the host on the default tier, its judges last.
func (r *Roster) Executors(tier Tier) []string {
	assigned := slices.ContainsFunc(Tiers(), func(t Tier) bool { return len(r.Assignment[t.Seat()]) > 0 })
	if assigned || tier != Default {
		return r.Assignment[tier.Seat()]
	}
	judges := slices.Concat(r.Assignment[VerifierSeat], r.Assignment[AuditorSeat])
	var first, last []string
	for _, m := range r.Members {
		switch {
		case m.isSession():
		case slices.Contains(judges, m.Name):
			last = append(last, m.Name)
		default:
			first = append(first, m.Name)
		}
	}
	return append(first, last...)
}

// byTier lists the executors from the hard tier down, then everybody else.
func (r *Roster) byTier() []Member {
	var members []Member
	executors := slices.Concat(r.Executors(Hard), r.Executors(Default), r.Executors(Trivial))
	for _, name := range append(executors, names(r.Members)...) {
		if m, ok := r.Member(name); ok && !slices.Contains(names(members), name) {
			members = append(members, m)
		}
	}
	return members
}

// Assign changes a seat as SEAT=MEMBER[,MEMBER...] says. The seat "executor" is all three tiers.
func (r *Roster) Assign(change string) error {
	seat, list, _ := strings.Cut(change, "=")
	members := strings.Fields(strings.ReplaceAll(list, ",", " "))
	seats := slices.Concat(protocolSeats, r.Assignment.Extra())
	switch {
	case len(members) == 0:
		return fail.Usage("--assign needs SEAT=MEMBER, not %q", change).Hint("for example: --assign verifier=opus")
	case !slices.Contains(seats, seat):
		return fail.Usage("there is no seat %q; %s", seat, fail.Choices(seat, seats))
	}
	for _, name := range members {
		m, known := r.Member(name)
		switch {
		case !known:
			return fail.Usage("no member is called %q; %s", name, fail.Choices(name, names(r.Members)))
		case !m.IsEnabled():
			return fail.Usage("%s is disabled", name).Hint("to enable it: team roster enable %s", name)
		}
	}
	r.Assignment = maps.Clone(r.Assignment)
	if seat != ExecutorSeat {
		r.Assignment[seat] = members
		return nil
	}
	for _, tier := range Tiers() {
		r.Assignment[tier.Seat()] = members
	}
	return nil
}
