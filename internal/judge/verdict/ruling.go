package verdict

import (
	"cmp"
	"slices"
	"strings"
)

const rulingID = `\[?[a-z]{1,2}\d{1,4}\]?`

var (
	rulingLine = pattern(`^` + markup + `(?:(?:flag|finding)` + markup + `:?` + markup + `)?` +
		`(` + rulingID + `(?:` + markup + `(?:,|and|&)` + markup + rulingID + `)*)` + markup + `(\([^)]*\))?` + markup +
		`(:|[—–→=]|->?|is\b)?[^\pL\pN]*` +
		`((?:still |remains |not yet |not fully |not |only |partially |partly )*)` +
		`(fixed|resolved|addressed|open|unfixed|unresolved|disputed|withdrawn|retracted|justified|unjustified)\b`)
	tierLine = pattern(`^` + markup + `(?:subtask\s+)?[\["*_` + "`" + `]*([a-z0-9][\w-]*?)[\]"*` + "`" +
		`]*\s*(?:\([^)]*\)` + markup + `)?(?::|=|[—–→]|->|\s-)` + markup +
		`(?:(?:hard|default|trivial)` + markup + `(?:→|->)` + markup + `)?(hard|default|trivial)\b([|/-]?)`)
	executorLead = pattern(`^` + markup + `executor\b` + markup + `:?`)
)

// cutRulings reads a line that rules on one or more ids. An echo of the choices is such a line, with no rulings.
func cutRulings(s string) (rulings []Ruling, ok bool) {
	m := rulingLine.FindStringSubmatch(head(s, 400))
	if m == nil {
		return nil, false
	}
	ids, aside, colon, qualifier, state := m[1], m[2], m[3], words(m[4]), strings.ToLower(m[5])
	rest := s[len(m[0]):]
	next := bare(head(rest, 16))
	if strings.IndexAny(next, "|/") == 0 {
		return nil, true
	}
	// "[F1] open files are never closed" is a finding.
	couldBeText := setOf("open fixed withdrawn retracted").has(state) && len(qualifier) == 0 &&
		(strings.IndexFunc(next, inWord) == 0 || strings.HasPrefix(rest, "-"))
	if couldBeText && (aside != "" || colon == "" && strings.HasSuffix(ids, "]")) {
		return nil, false
	}
	denied := setOf("not partially partly").hasAny(qualifier) || strings.HasPrefix(next, "?") ||
		setOf("partially partly if").hasAny(words(next)[:min(1, len(words(next)))])
	switch state {
	case Justified:
		if denied {
			state = Unjustified
		}
	case Fixed, "resolved", "addressed":
		state = Fixed
		if denied {
			state = Open
		}
	case Withdrawn, "retracted":
		state = Withdrawn
		if denied {
			state = Open
		}
	case "unfixed", "unresolved":
		state = Open
	}
	for _, id := range words(ids) {
		if id != "and" {
			rulings = append(rulings, Ruling{ID: strings.ToUpper(id), State: state, Why: afterLabel(rest)})
		}
	}
	return rulings, true
}

// settle keeps one ruling for each id: the least favourable, so that a judge who says both has not cleared it.
func settle(rulings []Ruling) []Ruling {
	order := []string{Withdrawn, Fixed, Justified, Disputed, Open, Unjustified}
	var settled []Ruling
	index := map[string]int{}
	for _, r := range rulings {
		i, seen := index[r.ID]
		switch {
		case !seen:
			index[r.ID] = len(settled)
			settled = append(settled, r)
		case slices.Index(order, r.State) > slices.Index(order, settled[i].State):
			settled[i] = r
		case r.State == settled[i].State:
			settled[i].Why = cmp.Or(settled[i].Why, r.Why)
			settled[i].Repro = cmp.Or(settled[i].Repro, r.Repro)
		}
	}
	return settled
}

// readTiers adds "api: hard, since it locks; docs: trivial" to tiers, and reports whether s started with such a pair.
func readTiers(s string, tiers map[string]TierAdvice) (found bool) {
	id, advice, why := "", "", []string(nil)
	record := func() {
		if id != "" {
			tiers[id] = TierAdvice{advice, afterLabel(strings.Join(why, ","))}
		}
	}
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == ',' || r == ';' }) {
		m := tierLine.FindStringSubmatch(head(part, 200))
		switch {
		case m == nil && !found:
			return false
		case m == nil:
			why = append(why, part)
			continue
		}
		record()
		found, id, advice, why = true, m[1], strings.ToLower(m[2]), []string{part[len(m[0]):]}
		if m[3] != "" { // an echo of the choices
			id = ""
		}
	}
	record()
	return found
}

var (
	splitYes = pattern(`^` + markup + `yes\b`)
	splitNo  = setOf("no not none n nothing cannot unnecessary already single keep")
)

// splitOf turns the text under SPLIT into "" for no, else how.
func splitOf(text string) string {
	lead := splitYes.FindString(head(text, 16))
	rest := text[len(lead):]
	switch {
	case lead != "" && strings.IndexAny(rest, "|/") != 0:
		return cmp.Or(afterLabel(rest), "yes")
	case lead != "" || splitNo.hasAny(words(head(text, 80))):
		return ""
	}
	return text
}
