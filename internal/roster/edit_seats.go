package roster

import (
	"maps"
	"slices"
	"strings"

	"agent-team/internal/fail"
)

// Assign gives a seat to members, in order of preference. The seat "executor" is all three tiers.
func (d *Draft) Assign(seat string, members []string) error {
	if _, exists := d.Roster.Assignment[seat]; !exists && !slices.Contains(protocolSeats, seat) {
		if near := nearSeat(seat); near != "" {
			return fail.Usage("no seat is called %.64q; did you mean %q?", seat, near)
		}
		if !validName(seat) || strings.HasPrefix(seat, ExecutorSeat+".") {
			return fail.Usage("%.64q cannot be a seat's name; %s", seat, fail.Choices(seat, protocolSeats))
		}
	}
	for i, name := range members {
		if err := d.known(name); err != nil {
			return err
		}
		if slices.Contains(members[:i], name) {
			return fail.Usage("%s is named twice", name)
		}
	}
	if seat != ExecutorSeat {
		return d.seat(seat, members)
	}
	for _, tier := range Hard.search() {
		if err := d.seat(tier.Seat(), members); err != nil {
			return err
		}
	}
	return nil
}

// nearSeat is the protocol's seat that a misspelt one was meant to be, or "".
func nearSeat(seat string) string {
	if strings.EqualFold(seat, "auditor") {
		return AuditorSeat
	}
	if slices.Contains(Tiers(), Tier(seat)) {
		return Tier(seat).Seat()
	}
	return fail.Closest(seat, protocolSeats)
}

// seat writes one seat. A list that is there is edited in place, for the sake of its comments and layout.
func (d *Draft) seat(seat string, members []string) error {
	path, err := d.seatPath(seat)
	if err != nil {
		return err
	}
	if d.find(path...).kind() != '[' {
		return d.Set(oneOrList(members), path...)
	}
	var kept []string
	for _, it := range items(d.find(path...)) {
		if len(kept) < len(members) && members[len(kept)] == it.word {
			kept = append(kept, it.word)
		} else if err := d.Remove(append(path, it.word)...); err != nil {
			return err
		}
	}
	for _, name := range members[len(kept):] {
		if err := d.Set(name, append(path, name)...); err != nil {
			return err
		}
	}
	return nil
}

func oneOrList(members []string) any {
	if len(members) == 1 {
		return members[0]
	}
	return append([]string{}, members...)
}

// seatPath is where the file keeps a seat. For a tier, it first turns one choice for all three into an object.
func (d *Draft) seatPath(seat string) ([]string, error) {
	tier, isTier := strings.CutPrefix(seat, ExecutorSeat+".")
	if !isTier || d.Has("assignment", seat) {
		return []string{"assignment", seat}, nil
	}
	path := []string{"assignment", ExecutorSeat, tier}
	all := d.find(path[:2]...)
	if all.kind() == 'n' || all.kind() == '{' {
		return path, nil
	}
	choice := d.text[all.value.StartOffset:all.value.EndOffset]
	return path, d.put(`{"hard": `+choice+`, "default": `+choice+`, "trivial": `+choice+"}", path[:2])
}

// unseat takes a member out of every seat that this file gives it.
func (d *Draft) unseat(name string) error {
	paths := [][]string{{"assignment", ExecutorSeat}}
	for _, tier := range Tiers() {
		paths = append(paths, []string{"assignment", ExecutorSeat, string(tier)})
	}
	for seat := range maps.Keys(d.Roster.Assignment) {
		paths = append(paths, []string{"assignment", seat})
	}
	for id, sq := range d.Roster.Squads {
		for seat := range sq.seats() {
			paths = append(paths, []string{"squads", id, seat})
		}
	}
	for _, path := range paths {
		switch seat := d.find(path...); {
		case seat.kind() == '[':
			path = append(path, name)
		case seat.kind() != '"' || seat.label() != name:
			continue
		}
		if err := d.Remove(path...); err != nil {
			return err
		}
	}
	return nil
}
