package roster

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/sanitize"
)

// decodeMembers lays each member over the earlier layers' member of the same name.
func (l *loader) decodeMembers(n node, members *[]Member) {
	elements := n.elements()
	switch {
	case n.kind() != '[':
		l.mismatch(n, "a list of members")
	case len(elements) > maxMembers:
		l.problem(n.origin(), n.key, "%d members are more than the limit of %d", len(elements), maxMembers)
		return
	}
	// Names reach file names, where case may not count.
	seen := map[string]bool{}
	for _, element := range elements {
		given := element.child("name")
		if given.kind() != '"' {
			l.decode(element, reflect.ValueOf(&Member{}).Elem()) // for its other mistakes
			if given.kind() == 'n' {
				l.problem(element.origin(), element.key, `a member needs a "name"`)
			}
			continue
		}
		name := given.literal().String()
		if seen[strings.ToLower(name)] {
			l.problem(given.origin(), given.key, "two members are called %q; rename one", sanitize.Line(name, 64))
			continue
		}
		seen[strings.ToLower(name)] = true
		i := slices.Index(names(*members), name)
		if i < 0 {
			i, *members = len(*members), append(*members, Member{})
		}
		element.key = memberKey(name)
		l.decode(element, reflect.ValueOf(&(*members)[i]).Elem())
	}
}

func memberKey(name string) string {
	if !validName(name) {
		name = fmt.Sprintf("%q", sanitize.Line(name, 64))
	}
	return "members." + name
}

func seatKey(seat string) string { return "assignment." + sanitize.Line(seat, 64) }

// decodeAssignment reads "executor" as an object of tiers, or as one choice for all three.
func (l *loader) decodeAssignment(n node, a Assignment) {
	assign := func(seat string, value node) {
		var members []string
		value.key = seatKey(seat)
		l.decode(value, reflect.ValueOf(&members).Elem())
		if len(members) > 0 {
			a[seat] = members
		} else if value.kind() != 'n' {
			delete(a, seat)
		}
	}
	for _, e := range l.settings(n) {
		switch {
		case !slices.Contains(protocolSeats, e.name) && !e.holdsNames():
			l.ignoreSeat(e)
		case e.name != ExecutorSeat:
			assign(e.name, e.node)
		case e.kind() != '{':
			for _, tier := range Tiers() {
				assign(tier.Seat(), e.node)
			}
		default:
			for _, tier := range l.settings(e.node) {
				if slices.Contains(Tiers(), Tier(tier.name)) {
					assign(Tier(tier.name).Seat(), tier.node)
				} else {
					l.warn(tier.nameAt, tier.key, "unknown tier, ignored; %s", fail.Choices(tier.name, words(Tiers())))
				}
			}
		}
	}
}

// holdsNames reports whether n is null, a string or a list of strings.
func (n node) holdsNames() bool {
	if n.kind() == '[' {
		return !slices.ContainsFunc(n.elements(), func(element node) bool { return element.kind() != '"' })
	}
	return n.kind() == '"' || n.kind() == 'n'
}

// ignoreSeat passes over a seat of the user's own that cannot be read. No run depends on one.
func (l *loader) ignoreSeat(e entry) {
	advice := "write a member's name, or a list of names"
	if near := nearSeat(sanitize.Line(e.name, 64)); near != "" {
		advice = fmt.Sprintf("did you mean %q?", near)
	}
	l.warn(e.origin(), e.key, "a seat of your own that holds more than names is ignored; %s", advice)
}

// decodeEnv lays variables over the earlier layers' one by one.
// A leading "_" makes no remark here, as in _JAVA_OPTIONS.
func (l *loader) decodeEnv(n node, env *map[string]*string) {
	for _, e := range l.entriesBut(n, func(name string) bool { return name == "_comment" }) {
		var value *string
		l.decode(e.node, reflect.ValueOf(&value).Elem())
		switch {
		case e.name == "" || strings.ContainsAny(e.name, "= \x00"):
			l.problem(e.nameAt, e.key, "%.64q is not the name of a variable", e.name)
		case slices.Contains(engineVariables, e.name):
			l.problem(e.nameAt, e.key, "the run sets this variable itself")
		case value != nil && strings.ContainsRune(*value, 0):
			l.mismatch(e.node, "text without a NUL character")
		}
		if *env == nil {
			*env = map[string]*string{}
		}
		(*env)[e.name] = value
	}
}

var engineVariables = []string{"TEAM_RUN", "TEAM_STEP", "TEAM_SUBTASK", "TEAM_ATTEMPT"}

func words[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = string(v)
	}
	return list
}

// decodeByName lays each entry over the earlier layers' entry of the same name.
func decodeByName[T any](l *loader, n node, all *map[string]T, valid func(name string) bool, rule string) {
	if *all == nil {
		*all = map[string]T{}
	}
	ignored := func(name string) bool { return strings.HasPrefix(name, "_") || name == "$schema" }
	for _, e := range l.entriesBut(n, ignored) {
		if !valid(e.name) {
			l.problem(e.nameAt, e.key, "%.64q cannot be %s", e.name, rule)
		} else if value := (*all)[e.name]; e.kind() != 'n' {
			l.decode(e.node, reflect.ValueOf(&value).Elem())
			(*all)[e.name] = value
		}
	}
}

// decodeStage takes a bare name for a role's.
func (l *loader) decodeStage(n node, stage *Stage) {
	if n.kind() == '"' {
		stage.Role = n.literal().String()
		return
	}
	l.decodeStruct(n, reflect.ValueOf(stage).Elem())
}
