// Package squad decides which squads a task needs, what each owns, and who gets
// which subtask or defect.
//
// It starts no process, reads no file and calls no model: the same roster, plan
// and list of files always give the same answer. Files are clean paths from the project's root.
package squad

import (
	"fmt"
	"slices"

	"agent-team/internal/glob"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

// Max is the most squads in one run.
const Max = 4

// Squad is a squad as one run has it. Its Owns are what contests have left of the library's.
type Squad struct {
	ID string `json:"id"`
	roster.Squad
}

// IDs lists the squads' ids, in order.
func IDs(squads []Squad) []string {
	var ids []string
	for _, sq := range squads {
		ids = append(ids, sq.ID)
	}
	return ids
}

// overlap reports whether a path might match both globs. In doubt, and for a malformed glob, it says yes.
func overlap(a, b string) bool {
	p, errA := glob.Parse(a)
	q, errB := glob.Parse(b)
	return errA != nil || errB != nil || p.Overlaps(q)
}

// Owner is the id of the squad that owns a file, or "" for nobody.
func Owner(squads []Squad, path string) string { return bordersOf(squads).owner(path) }

// Lanes lists the squads whose files a subtask may change: its own, or for an
// unassigned one, those that its files name.
func Lanes(squads []Squad, s plan.Subtask, files []string) []string {
	if s.Squad != "" {
		return []string{s.Squad}
	}
	return bordersOf(squads).ownershipOf(s, files).squads
}

// disjoint says where two squads might own one path.
func disjoint(squads []Squad) error {
	for i, a := range squads {
		for _, b := range squads[:i] {
			for _, mine := range a.Owns {
				if j := slices.IndexFunc(b.Owns, func(theirs string) bool { return overlap(mine, theirs) }); j >= 0 {
					return fmt.Errorf("%s owns %q and %s owns %q, which overlap", b.ID, b.Owns[j], a.ID, mine)
				}
			}
		}
	}
	return nil
}
