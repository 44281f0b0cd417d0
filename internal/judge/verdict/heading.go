package verdict

import (
	"slices"
	"strings"
)

// topic is what the lines under a heading are.
type topic int

const (
	loose    topic = iota // no heading: list items are findings only when a negative verdict has no others
	other                 // a heading of the judge's own: list items are findings
	defects               // list items are findings, and so is prose that stands in their place
	evidence              // only what is labelled is a finding
	tiers
	split
	reason
)

// section is the heading in force.
type section struct {
	name   string
	topic  topic
	level  int
	listed bool     // the heading was itself a list item
	label  severity // "Blocking issues" labels all its items
}

var (
	defectWords = setOf(`risk risks gap gaps bug bugs deviation deviations finding findings issue issues
		problem problems concern concerns defect defects`)
	evidenceWords = setOf(`criteria criterion acceptance evidence checked checks verified verification reviewed
		confirmed summary overview analysis assessment context background strengths positives good works
		passed met notes note observations
		conclusion rationale reasoning rulings flags fixed resolved gate gates results inspected examined
		experiment experiments tried overall`)
	// Words that may stand beside a known one in a heading that is not marked as a heading.
	headingWords = setOf(`and or other new open remaining potential possible key main found additional further
		of the executor s test output`)
)

// title is a line that may be a heading, cut at its colon.
type title struct {
	section
	inline  string // the text after the colon
	certain bool   // in capitals, or marked as a heading, so not a sentence that starts with a known word
}

// titleOf reads l as a heading.
func titleOf(l line) (t title, ok bool) {
	const longest = 80
	name, inline := l.text, ""
	cut := strings.IndexAny(head(name, longest), ":：")
	for _, dash := range []string{" — ", " – ", " - "} {
		if i := strings.Index(head(name, longest), dash); i >= 0 && (cut < 0 || i < cut) {
			cut = i
		}
	}
	if cut >= 0 {
		name, inline = name[:cut], afterLabel(name[cut:])
	}
	if len(name) > longest {
		return title{}, false
	}
	name, _, _ = strings.Cut(bare(name), "(")
	name = strings.Trim(strings.TrimLeft(name, "0123456789"), ".) ")
	all := words(name)
	if len(all) == 0 {
		return title{}, false
	}
	bold := l.bullet == 0 && inline == "" &&
		strings.HasPrefix(l.text, "**") && strings.HasSuffix(strings.TrimSuffix(l.text, ":"), "**")
	capitals := name == strings.ToUpper(name) && name != strings.ToLower(name)
	heading := section{name: strings.ToUpper(name), level: l.level, listed: l.bullet != 0}
	// What stands under a heading in another language must not be passed over, even if only a colon marks it.
	foreign := l.bullet == 0 && cut >= 0 && inline == "" && (isShortAndForeign(name) || defectsElsewhere.has(all[0]))
	t = title{heading, inline, l.level > 0 || bold || capitals || foreign}
	for n := min(2, len(all)); n > 0; n-- { // "non blocking" is two words
		t.label = severities[strings.Join(all[:n], "-")]
		if t.label != unlabelled {
			all = all[n:]
			break
		}
	}
	known := !slices.ContainsFunc(all, func(w string) bool {
		return !defectWords.has(w) && !evidenceWords.has(w) && !headingWords.has(w)
	})
	standsAlone := l.level > 0 || l.bullet == 0 && inline == "" && (bold || capitals && len(all) <= 4 || cut >= 0)
	t.topic = topicOf(all, known)
	if t.label != unlabelled && known {
		t.topic = defects
	} else {
		t.label = unlabelled
	}
	switch t.topic {
	case tiers, split, reason:
		return t, true
	case other:
		return t, standsAlone
	default:
		return t, known || standsAlone
	}
}

func topicOf(all []string, known bool) topic {
	switch strings.Join(all, " ") {
	case "executor", "executors", "executor tier", "executor tiers", "tiers":
		return tiers
	case "split":
		return split
	case "reason":
		return reason
	case "what could break", "regression check": // a judge is asked to think of that first
		return evidence
	}
	switch {
	case defectWords.hasAny(all) && (known || !evidenceWords.hasAny(all)):
		if slices.Contains(all, "fixed") || slices.Contains(all, "resolved") || all[0] == "no" {
			return evidence
		}
		return defects
	case evidenceWords.hasAny(all) && !setOf("not unmet failed failing missing").hasAny(all):
		return evidence
	}
	return other
}
