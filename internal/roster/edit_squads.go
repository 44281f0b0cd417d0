package roster

import "agent-team/internal/fail"

// AddSquad writes a squad into this file. Over a squad of a layer below, it changes only the fields that it sets.
func (d *Draft) AddSquad(id string, sq Squad) error {
	if !ValidSquadID(id) {
		return fail.Usage("%.64q cannot be a squad's id: %s", id, SquadIDRule)
	}
	if d.Has("squads", id) {
		return fail.Usage("the %s's team.json already has a squad called %q", d.layer, id).
			Hint("edit it there, or first: team squad remove %s", id)
	}
	if _, overrides := d.below.Squads[id]; !overrides && len(sq.Owns) == 0 {
		return fail.Usage("say which files %s owns", id).Hint("team squad new %s --owns '%s/**'", id, id)
	}
	return d.Set(sq, "squads", id)
}

// DropSquad takes a squad out of this file, which reveals the one of a layer below, if there is one.
func (d *Draft) DropSquad(id string) error {
	if d.Has("squads", id) {
		return d.Remove("squads", id)
	}
	if _, err := d.Roster.Squad(id); err != nil {
		return err
	}
	return fail.Usage("%s is not in the %s's team.json, but in a layer below it", id, d.layer).
		Hint("to use it only when it is pinned: team squad new %s --priority -1", id)
}
