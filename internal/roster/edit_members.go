package roster

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/fail"
)

// ErrBundled refuses a project's first member while the members are the bundled
// ones, which it would displace. SpellOut on the home's file clears the way.
var ErrBundled = errors.New("the members are the bundled ones")

// Add lists a new member.
func (d *Draft) Add(m Member) error {
	if !validName(m.Name) {
		return fail.Usage("%.64q cannot be a member's name: %s", m.Name, nameRule)
	}
	sameName := func(old Member) bool { return strings.EqualFold(old.Name, m.Name) }
	if i := slices.IndexFunc(d.Roster.Members, sameName); i >= 0 {
		old := d.Roster.Members[i]
		err := fail.Usage("there is already a member called %q", old.Name)
		if !old.IsEnabled() {
			return err.Hint("to use it: team roster enable %s", old.Name)
		}
		return err.Hint("choose another name, or first: team roster remove %s", old.Name)
	}
	if d.Roster.Bundled && d.layer == ProjectLayer {
		return ErrBundled
	}
	if err := d.SpellOut(); err != nil {
		return err
	}
	return d.Set(m, "members", m.Name)
}

// Drop takes a member out of this file, and out of its seats unless a layer below still lists it.
func (d *Draft) Drop(name string) error {
	if err := d.known(name); err != nil {
		return err
	}
	if err := d.SpellOut(); err != nil {
		return err
	}
	_, remains := d.below.Member(name)
	remains = remains && (!d.below.Bundled || d.Roster.Bundled)
	switch {
	case !d.Has("members", name):
		return fail.Usage("%s is not in the %s's team.json, but in a layer below it", name, d.layer).
			Hint("to bench it, use disable in place of remove")
	case len(d.Roster.Members) == 1:
		return fail.Usage("%s is the last member", name).
			Hint("add another first, or delete the file to use the bundled ones")
	case !remains:
		if err := d.unseat(name); err != nil {
			return err
		}
	}
	return d.Remove("members", name)
}

// Enable lets a member take calls, or disables it. Enabling a bundled vendor that the roster lacks adds it.
func (d *Draft) Enable(name string, enabled bool) error {
	m, listed := d.Roster.Member(name)
	if !listed && enabled && offered(name) {
		m, _ = merged(nil).roster.Member(name)
		m.Enabled = nil
		return d.Set(m, "members", name)
	}
	if err := d.known(name); err != nil || m.IsEnabled() == enabled && d.layer == HomeLayer {
		return err
	}
	if err := d.SpellOut(); err != nil {
		return err
	}
	return d.Set(enabled, "members", name, "enabled")
}

// SpellOut copies the bundled members and seats into a home's file that relies on
// them, so that they stay when it lists others. The roster means the same afterwards.
func (d *Draft) SpellOut() error {
	if !d.Roster.Bundled || d.layer != HomeLayer {
		return nil
	}
	for _, m := range d.Roster.Members {
		if err := d.Set(m, "members", m.Name); err != nil {
			return err
		}
	}
	for _, seat := range slices.Sorted(maps.Keys(d.Roster.Assignment)) {
		if err := d.seat(seat, d.Roster.Assignment[seat]); err != nil {
			return err
		}
	}
	d.Roster.Bundled = false
	return nil
}

func (d *Draft) known(name string) error {
	if _, ok := d.Roster.Member(name); !ok {
		return fail.Usage("no member is called %.64q; %s", name, fail.Choices(name, names(d.Roster.Members)))
	}
	return nil
}
