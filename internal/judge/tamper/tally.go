package tamper

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// tallies gathers like weakenings under a name, so that each sort costs one ruling.
type tallies struct{ byName map[string]*tally }

type tally struct{ paths, items []string }

func (t *tallies) add(name, path, item string) {
	if t.byName == nil {
		t.byName = map[string]*tally{}
	}
	if t.byName[name] == nil {
		t.byName[name] = &tally{}
	}
	sum := t.byName[name]
	sum.paths, sum.items = append(sum.paths, path), append(sum.items, item)
}

// report adds a fact for each name. It counts what it leaves out, so that one more weakening needs a new ruling.
func (t *tallies) report(kind, lead string, found *findings) {
	for _, name := range slices.Sorted(maps.Keys(t.byName)) {
		sum := t.byName[name]
		slices.Sort(sum.paths)
		found.add(kind, asManyAsFit(slices.Compact(sum.paths), 180), lead+asManyAsFit(sum.items, 260))
	}
}

// asManyAsFit lists the first items in about room bytes, and counts the rest.
func asManyAsFit(items []string, room int) string {
	shown, length := []string{oneLine(items[0], room)}, len(items[0])
	for _, item := range items[1:] {
		length += len(", ") + len(item)
		if length > room {
			return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-len(shown))
		}
		shown = append(shown, item)
	}
	return strings.Join(shown, ", ")
}
