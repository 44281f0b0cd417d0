package squad

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/glob"
)

// holding is what a candidate has after the contests.
type holding struct {
	*candidate
	kept [][]claim // for each of its claims: itself, the parts that are left, or nothing
	lost []loss
}

// loss is a claim that met a stronger one.
type loss struct {
	index  int
	winner *candidate
	glob   string // the winner's
}

// contest settles the claims of a field that is sorted strongest first. A pin's
// claims come first, then those with files of their squad's kind, then the rest.
func contest(field []*candidate) []*holding {
	type bid struct {
		*holding
		index int
	}
	var holdings []*holding
	var bids []bid
	for _, c := range field {
		h := &holding{candidate: c, kept: make([][]claim, len(c.claims))}
		holdings = append(holdings, h)
		for i := range c.claims {
			bids = append(bids, bid{h, i})
		}
	}
	backing := func(b bid) int {
		if b.claims[b.index].typical {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(bids, func(a, b bid) int {
		return cmp.Or(cmp.Compare(b.pin.rank, a.pin.rank), cmp.Compare(backing(b), backing(a)))
	})
	for _, b := range bids {
		b.settle(b.index, holdings)
	}
	return holdings
}

// settle keeps as much of one claim as the others have left.
func (h *holding) settle(index int, all []*holding) {
	mine := h.claims[index]
	var taken []glob.Pattern
	losses := len(h.lost)
	for _, other := range all {
		if other == h {
			continue
		}
		for _, theirs := range slices.Concat(other.kept...) {
			taken = append(taken, theirs.pattern)
			if mine.pattern.Overlaps(theirs.pattern) {
				h.lost = append(h.lost, loss{index, other.candidate, theirs.text})
			}
		}
	}
	if len(h.lost) == losses {
		h.kept[index] = []claim{mine}
		return
	}
	for _, text := range mine.pattern.Without(taken, mine.files) {
		part, _ := glob.Parse(text)
		h.kept[index] = append(h.kept[index], h.claim(text, part.Filter(mine.files)))
	}
}

func (h *holding) owns() []string { return texts(slices.Concat(h.kept...)) }

func texts(claims []claim) []string {
	var list []string
	for _, k := range claims {
		list = append(list, k.text)
	}
	return list
}

// whyDropped says why the candidate has too little left to be a squad, or "" when it has enough.
func (h *holding) whyDropped() string {
	kept := slices.Concat(h.kept...)
	for _, l := range h.lost {
		if len(kept) == 0 || h.unfit(kept) != "" && len(h.claims[l.index].files) > 0 {
			return "its files go to " + l.winner.ID
		}
		if l.index == 0 && len(h.kept[0]) == 0 && h.duplicates(l.winner) {
			return l.winner.ID + " answers to the same words"
		}
	}
	return ""
}

// duplicates reports whether c is only the other's part in another language:
// "backend" asks for one backend, not three.
func (c *candidate) duplicates(other *candidate) bool {
	stronger := other.pin.by != "" || other.score() >= c.score()
	ownWord := slices.ContainsFunc(c.words, func(word string) bool { return !slices.Contains(other.words, word) })
	return c.pin.by == "" && stronger && !ownWord && len(c.Match.Extensions) > 0 && len(other.Match.Extensions) > 0
}

func (h *holding) losses() []string {
	var lines []string
	for _, l := range h.lost {
		claimed := h.claims[l.index].text
		line := fmt.Sprintf("%s goes to %s, whose claim is stronger than %s's", l.glob, l.winner.ID, h.ID)
		if claimed != l.glob {
			line += " to " + claimed
		}
		if left := texts(h.kept[l.index]); len(left) > 0 {
			line += ", which becomes " + strings.Join(left, ", ")
		}
		lines = append(lines, line)
	}
	return lines
}
