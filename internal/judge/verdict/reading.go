package verdict

import (
	"cmp"
	"strings"
)

// reading sorts the entries, now that the verdict is known.
func (b *body) reading(said answer) Reading {
	r := Reading{Verdict: said.verdict}
	var unheaded []Finding
	var splits, reasons []string
	for _, e := range b.entries {
		text := e.text()
		switch marked := e.label != unlabelled || e.id != ""; {
		case e.rulings != nil:
			for _, ruling := range e.rulings {
				ruling.Why, ruling.Repro = text, e.repro
				if ruling.State == Justified || ruling.State == Unjustified {
					r.Flags = append(r.Flags, ruling)
				} else {
					r.Rulings = append(r.Rulings, ruling)
				}
			}
		case !marked && e.section.topic == split:
			splits = append(splits, text)
		case !marked && e.section.topic == reason:
			reasons = append(reasons, text)
		case !marked && e.within != blocking && (e.section.topic == evidence || e.section.topic == tiers):
		case saysNothing(text) && (e.id == "" || e.label == unlabelled), !marked && strings.HasSuffix(text, ":"):
		default:
			label := cmp.Or(e.label, e.within, e.section.label)
			f := Finding{ID: e.id, Section: e.section.name, Text: text, Repro: e.repro, Labelled: label != unlabelled,
				Blocking: label == blocking || label == unlabelled && negative.has(said.verdict), Intended: label == intended}
			if e.section.topic == loose && !marked && !f.Labelled {
				unheaded = append(unheaded, f)
			} else {
				r.Findings = append(r.Findings, f)
			}
		}
	}
	if r.Findings == nil && negative.has(said.verdict) {
		r.Findings = unheaded
	}
	if len(b.tiers) > 0 {
		r.Tiers = b.tiers
	}
	r.Rulings, r.Flags = settle(r.Rulings), settle(r.Flags)
	r.Split = splitOf(strings.Join(splits, "\n"))
	r.Reason = cmp.Or(strings.Join(reasons, "\n"), said.reason)
	return r
}
