package verdict

import "strings"

// entry is something that a reply says and that may run over several lines.
type entry struct {
	section section
	id      string
	label   severity
	within  severity // a label further into the text
	rulings []Ruling // when it rules on ids; otherwise it is a finding, or the text of its section
	indent  int
	heading bool // it began as a heading, so it takes all that follows until the next one
	lines   []string
	repro   string
}

func (e *entry) text() string { return strings.TrimSpace(strings.Join(e.lines, "\n")) }

// body gathers what a reply says besides its verdict.
type body struct {
	section section
	fresh   bool // nothing has been said under the heading yet
	open    *entry
	entries []*entry
	tiers   map[string]TierAdvice
	unmet   string // the first line that says that a criterion is not met
}

func readBody(text string, q question) *body {
	b := &body{tiers: map[string]TierAdvice{}}
	for l := range lines(text) {
		nested := b.open != nil && l.level == 0 && l.indent >= b.open.indent+2
		_, marked := q.cutMarker(l)
		switch {
		case b.repro(l):
		case l.quoted:
			b.extend(l)
		case marked && !nested:
			b.enter(section{})
		case b.ruling(l), b.tier(l), b.labelled(l):
		case nested:
			b.extend(l)
		case !b.title(l):
			b.plain(l)
		}
		if b.unmet == "" && b.saysUnmet(l) {
			b.unmet = l.text
		}
	}
	return b
}

func (b *body) enter(s section) { b.section, b.open, b.fresh = s, nil, true }

func (b *body) start(l line, text string) *entry {
	b.open = &entry{
		section: b.section, indent: l.indent, heading: l.level > 0,
		within: labelWithin(text), lines: []string{text},
	}
	b.entries, b.fresh = append(b.entries, b.open), false
	return b.open
}

func (b *body) extend(l line) {
	if b.open == nil {
		return
	}
	b.open.lines = append(b.open.lines, l.raw)
	if !l.quoted {
		b.open.within = max(b.open.within, labelWithin(l.text))
	}
}

func (b *body) ruling(l line) bool {
	rulings, ok := cutRulings(l.text)
	if len(rulings) > 0 {
		b.start(l, rulings[0].Why).rulings = rulings
	}
	return ok
}

func (b *body) tier(l line) bool {
	lead := executorLead.FindString(head(l.text, 32))
	if lead == "" && b.section.topic != tiers || !readTiers(l.text[len(lead):], b.tiers) {
		return false
	}
	if lead != "" && l.bullet == 0 {
		b.enter(section{name: "EXECUTOR", topic: tiers})
	}
	b.open = nil
	return true
}

// labelled takes a line with a label or an id, which is a finding wherever it stands.
func (b *body) labelled(l line) bool {
	id, label, text := cutFinding(l.text)
	inProse := l.bullet == 0 && l.level == 0 && !strings.HasPrefix(bare(l.text), "[")
	switch {
	case label == unlabelled && (id == "" || b.section.topic == evidence || inProse):
		return false
	case label == intended && b.isPartOfOpen(l): // "Intended: 3" beside "Actual: 2" describes the defect above it
		return false
	case id == "" && text == "":
		// "Severity: minor" belongs to the finding above it, and "Minor:" to those below.
		if b.open == nil || l.indent <= b.open.indent && !setOf("severity priority").hasAny(words(l.text)) {
			return false
		}
		b.open.label = max(b.open.label, label)
	default:
		e := b.start(l, text)
		e.id, e.label = id, label
	}
	return true
}

// isPartOfOpen reports whether the line's place makes it a part of the entry in hand.
func (b *body) isPartOfOpen(l line) bool {
	if b.open == nil || l.level > 0 {
		return false
	}
	return b.open.heading || l.indent >= b.open.indent+2 || l.bullet == 0 && b.open.rulings == nil
}

func (b *body) title(l line) bool {
	t, ok := titleOf(l)
	if !ok {
		return false
	}
	within := b.section.level > 0 && (l.level == 0 || l.level > b.section.level)
	listing := b.section.topic == defects || b.section.topic == other
	inItem := listing && (l.bullet != 0 || b.open != nil && !l.afterGap)
	switch {
	case !t.certain && t.inline != "" && t.topic != defects && t.topic != split && inItem:
		return false // "Evidence: a.go:3" is part of a finding
	case !t.certain && l.bullet != 0 && t.inline != "" && b.section.topic == evidence &&
		(t.topic != defects || l.bullet == '1' && !b.section.listed):
		return false // so is "1. Issues: all are listed" of the evidence
	case l.level > 0 && within && b.section.topic == defects && (t.topic == other || len(words(t.name)) > 3):
		b.start(l, l.text)
		return true
	case t.topic == other && (within || !t.certain):
		return false
	case t.label != unlabelled && b.section.topic == defects && !defectWords.hasAny(words(t.name)):
		t.name = b.section.name
	}
	b.enter(t.section)
	if t.inline != "" && t.topic != evidence && t.topic != other {
		inline := line{raw: t.inline, text: t.inline, indent: l.indent}
		if t.topic == reason || !b.ruling(inline) && !b.tier(inline) && !b.labelled(inline) {
			b.start(inline, t.inline)
		}
	}
	return true
}

// plain takes a list item or a line of prose.
func (b *body) plain(l line) {
	isText := b.section.topic == split || b.section.topic == reason
	switch {
	case b.open != nil && (b.open.heading && l.level == 0 || !l.afterGap && (l.bullet == 0 || isText)):
		b.extend(l)
	case l.bullet != 0 && l.level == 0, b.fresh && (isText || b.section.topic == defects):
		b.start(l, l.text)
	default:
		b.open = nil
	}
}
