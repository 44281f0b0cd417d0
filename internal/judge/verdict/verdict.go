// Package verdict reads the reply of a judge: an auditor, a verifier or the orchestrator.
//
// It is lenient about formatting (case, Markdown, emoji, line ends) and strict about
// meaning. A wrong refusal costs one more question and a wrong pass lands bad
// work, so a verdict that is negated, hedged, quoted, echoed or contradicted is
// an error. Reading takes time in proportion to the reply's length.
package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/sanitize"
)

// The states of a ruling on a finding.
const (
	Fixed     = "fixed"
	Open      = "open"
	Disputed  = "disputed"
	Withdrawn = "withdrawn"
)

// The states of a ruling on a flag.
const (
	Justified   = "justified"
	Unjustified = "unjustified"
)

const defaultMarker = "VERDICT:"

// Finding is one defect that a judge reported.
type Finding struct {
	ID       string // as written; may be ""
	Section  string // the heading above it, in capitals: RISKS, BUGS, …
	Blocking bool
	Intended bool // the judge says that the task asks for it
	Labelled bool // the judge said blocking or minor; otherwise the verdict decided
	Text     string
	Repro    string // the script that follows it, if any
}

// Ruling is an answer to an earlier finding or to one of the engine's flags.
type Ruling struct {
	ID    string // in capitals
	State string
	Why   string
	Repro string // the script that follows it, if any
}

// TierAdvice is the tier that an auditor gives a subtask.
type TierAdvice struct{ Tier, Why string }

// Reading is all that a reply said.
type Reading struct {
	Verdict  string
	Findings []Finding
	Rulings  []Ruling              // one for each id; of two that differ, the less favourable
	Flags    []Ruling              // likewise
	Tiers    map[string]TierAdvice // by subtask id, as written
	Split    string                // "" for no, else how
	Commit   string                // the message that it proposes, if any
	Reason   string                // the REASON line, else what followed the verdict on its line
}

// Read returns what reply says. Its Verdict is one of allowed, in lower case.
// The error says why there is no one clear verdict, in words to send back to the judge.
// It is an *Experiments when the reply asks for those instead.
func Read(reply string, allowed ...string) (Reading, error) {
	return ReadMarked(reply, defaultMarker, allowed...)
}

// ReadMarked is Read for a reply whose verdict follows marker in place of "VERDICT:".
func ReadMarked(reply, marker string, allowed ...string) (Reading, error) {
	q := newQuestion(cmp.Or(strings.TrimSpace(marker), defaultMarker), allowed)
	text, experiments := q.prepare(reply)
	text, message := q.cutCommit(text)
	said, err := q.decide(text)
	if err != nil && len(experiments) > 0 {
		return Reading{}, &Experiments{Scripts: experiments, noVerdict: err}
	}
	if err != nil {
		return Reading{}, err
	}
	body := readBody(text, q)
	reading := body.reading(said)
	reading.Commit = message
	if said.verdict == "pass" {
		for _, f := range reading.Findings {
			if f.Blocking {
				return Reading{}, fmt.Errorf("the verdict is pass, yet a finding is labelled blocking (%q); "+
					"change the verdict, or label the finding minor",
					sanitize.Line(f.Text, quoteWidth))
			}
		}
		if body.unmet != "" {
			return Reading{}, fmt.Errorf("the verdict is pass, yet a criterion is not met (%q); "+
				"change the verdict, or what you say of the criterion", quote(body.unmet))
		}
	}
	unweighed := slices.IndexFunc(reading.Findings, func(f Finding) bool { return !f.Labelled && !f.Blocking })
	// Whoever accepts work speaks of other judges' findings, and raises none.
	if unweighed >= 0 && favourable.has(said.verdict) && said.verdict != "accept" {
		return Reading{}, fmt.Errorf("the weight of a finding cannot be read (%q); keep the form's English headings, begin each finding with "+
			"`blocking:` or `minor:`, leave out what is no finding, and write `none` under an empty heading",
			sanitize.Line(reading.Findings[unweighed].Text, quoteWidth))
	}
	return reading, nil
}

// Rulings returns the answers to findings in a reply that needs no verdict, such as an executor's summary.
func Rulings(reply string) []Ruling {
	q := newQuestion(defaultMarker, nil)
	text, _ := q.prepare(reply)
	return readBody(text, q).reading(answer{}).Rulings
}
