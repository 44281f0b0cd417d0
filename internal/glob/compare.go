package glob

import (
	"slices"
	"strings"
)

// Overlaps reports whether a path might match both patterns. False is a proof; true is not.
func (p Pattern) Overlaps(q Pattern) bool {
	return slices.ContainsFunc(p.forms, func(f form) bool { return q.meets(f.names) })
}

func (p Pattern) meets(names []string) bool {
	return slices.ContainsFunc(p.forms, func(f form) bool { return overlap(f.names, names) })
}

// overlap reads both patterns name by name. reached[i][j] says that a[:i] and b[:j] can match the same names.
func overlap(a, b []string) bool {
	reached := make([][]bool, len(a)+2)
	for i := range reached {
		reached[i] = make([]bool, len(b)+2)
	}
	reached[0][0] = true
	for i := range len(a) + 1 {
		for j := range len(b) + 1 {
			switch {
			case !reached[i][j]:
			case i < len(a) && a[i] == deep, j < len(b) && b[j] == deep:
				reached[i+1][j], reached[i][j+1] = true, true
			case i < len(a) && j < len(b) && overlapName(a[i], b[j]):
				reached[i+1][j+1] = true
			}
		}
	}
	return reached[len(a)][len(b)]
}

func overlapName(a, b string) bool {
	if !wild(a) || !wild(b) {
		return matchName(a, b) || matchName(b, a)
	}
	headA, tailA := ends(a)
	headB, tailB := ends(b)
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}

// Within reports whether all that p matches is also matched by one of others. True is a proof; false is not.
func (p Pattern) Within(others []Pattern) bool {
	return !slices.ContainsFunc(p.forms, func(f form) bool { return !within(f.names, others) })
}

func within(names []string, others []Pattern) bool {
	return slices.ContainsFunc(others, func(q Pattern) bool {
		return slices.ContainsFunc(q.forms, func(f form) bool { return covers(f.names, names) })
	})
}

// covers reads outer name by name. covered[j] says that the names so far match all that inner[:j] does.
func covers(outer, inner []string) bool {
	covered := make([]bool, len(inner)+1)
	covered[0] = true
	for _, name := range outer {
		if name == deep {
			for j := range inner {
				covered[j+1] = covered[j+1] || covered[j]
			}
			continue
		}
		for j, other := range slices.Backward(inner) {
			covered[j+1] = covered[j] && other != deep && coversName(name, other)
		}
		covered[0] = false
	}
	return covered[len(inner)]
}

func coversName(outer, inner string) bool {
	// A star in outer stands for whatever wildcards inner has in that place.
	onlyStars := !strings.ContainsAny(outer, `?[\`) && !strings.ContainsAny(inner, `[\`)
	return outer == inner || outer == "*" || (onlyStars || !wild(inner)) && matchName(outer, inner)
}
