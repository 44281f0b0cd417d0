package verdict

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// answer is what follows the marker.
type answer struct {
	verdict string // the verdict that it starts with, if any
	reason  string
	flaw    flaw
}

// flaw is why an answer does not count, as the end of a sentence about it.
type flaw string

const (
	unknown flaw = "does not start with one of the verdicts"
	negated flaw = "says what the verdict is not"
	hedged  flaw = "is hedged, or says more than the verdict"
	echoed  flaw = "lists the choices without choosing"
)

var (
	// Verdicts that let work go on must be beyond doubt.
	favourable = setOf("pass approve accept")
	// Verdicts that make an unlabelled finding blocking.
	negative = setOf("fail revise changes")

	negations  = setOf("not no never cannot can couldn t doesn don won unable didn isn")
	conditions = setOf(`if unless provided providing assuming pending conditional conditionally subject
		once when after until only as`)
	doubts = setOf(`if unless provided assuming pending conditional conditionally
		provisional provisionally tentative tentatively
		but except however though although otherwise maybe perhaps probably possibly likely
		mostly partial partially partly almost
		unsure uncertain think guess cannot unable couldn wait actually`)
	harmless = setOf(`with a few some one two no minor non blocking small optional note notes nit nits
		comment comments suggestion suggestions finding findings issue issues`)
	joiners = setOf("or and either one of")
)

// spellings are the other ways to say a verdict, longest first where one starts another.
var spellings = map[string][]string{
	"pass":     {"passed", "passes"},
	"fail":     {"failed", "fails", "failure"},
	"approve":  {"approved"},
	"revise":   {"needs revision", "revision needed", "revision required"},
	"accept":   {"accepted"},
	"abandon":  {"abandoned"},
	"takeover": {"take over", "take-over"},
	"changes":  {"changes requested", "changes needed", "request changes", "needs changes"},
}

// synonyms are the words of other kinds of review that mean the same as the verdict.
func synonyms(verdict string) []string {
	switch {
	case favourable.has(verdict):
		return []string{"approved", "approve", "accepted", "accept", "passed", "pass", "lgtm", "looks good to me"}
	case negative.has(verdict):
		return []string{
			"request changes", "request-changes", "requesting changes", "changes requested", "changes-requested",
			"changes required", "changes needed", "needs changes", "needs work", "needs revision",
			"rejected", "reject", "revise", "failed", "fail",
		}
	}
	return nil
}

// cutVerdict splits s after the allowed verdict that it starts with.
func (q question) cutVerdict(s string) (verdict, rest string) {
	for _, form := range q.forms {
		if rest, ok := cutWord(s, form.text); ok {
			return form.verdict, rest
		}
	}
	return "", s
}

// cutWord removes word from the start of s, in any case, unless it is only the start of a longer word.
func cutWord(s, word string) (rest string, ok bool) {
	if len(s) < len(word) || !strings.EqualFold(s[:len(word)], word) {
		return s, false
	}
	last, _ := utf8.DecodeLastRuneInString(word)
	if next, _ := utf8.DecodeRuneInString(s[len(word):]); inWord(last) && inWord(next) {
		return s, false
	}
	return s[len(word):], true
}

// answer reads value, which is bare; source is the line that it came from.
func (q question) answer(value, source string) answer {
	if strings.HasPrefix(value, "[") {
		value = strings.Replace(value[1:], "]", "", 1)
	}
	all := words(value)
	if q.echoes(all) {
		return answer{flaw: echoed}
	}
	verdict, rest := q.cutVerdict(value)
	if verdict == "" {
		lead := all[:min(len(all), 4)]
		if negations.hasAny(lead) && q.allowed.hasAny(lead) {
			return answer{flaw: negated}
		}
		return answer{flaw: unknown}
	}
	a := answer{verdict: verdict, reason: afterLabel(strings.TrimLeft(rest, " !"))}
	if strings.HasPrefix(a.reason, "(") && strings.HasSuffix(a.reason, ")") {
		a.reason = a.reason[1 : len(a.reason)-1]
	}
	const doubtingEmoji = "❌❓❔✗✘🚫⛔👎🤔"
	if isUncertain(rest) ||
		favourable.has(verdict) && (q.doubtful(verdict, rest) || strings.ContainsAny(source, doubtingEmoji)) {
		a.flaw = hedged
	}
	return a
}

// echoes reports whether the words only name two or more of the choices.
func (q question) echoes(words []string) bool {
	named := map[string]bool{}
	for _, word := range words {
		if verdict, _ := q.cutVerdict(word); verdict != "" {
			named[verdict] = true
		} else if !joiners.has(word) {
			return false
		}
	}
	return len(named) > 1
}

// isUncertain reports whether rest leaves any verdict before it open: "fail?", "fail or …".
func isUncertain(rest string) bool {
	rest = strings.TrimSpace(rest)
	next := words(head(rest, 16))
	return strings.IndexAny(rest, "?/|\\") == 0 ||
		len(next) > 0 && slices.Contains([]string{"or", "if", "unless"}, next[0])
}

// doubtful reports whether rest is anything but a plain reason for a favourable verdict.
func (q question) doubtful(verdict, rest string) bool {
	after := words(rest)
	if strings.ContainsAny(rest, "?？") || strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…") {
		return true
	}
	if len(after) == 0 {
		return false
	}
	if after[0] == "with" {
		return !harmless.hasAll(after)
	}
	marks := []string{". ", "! ", ", ", "; ", ": ", " - ", " -- ", "—", " —", "–", " –", " (", " because "}
	setOff := slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(rest, mark) })
	denies := negations.has(after[0]) && (after[0] != "no" || len(after) == 1)
	other := slices.ContainsFunc(after, func(word string) bool { return word != verdict && q.allowed.has(word) })
	next, _ := q.cutVerdict(after[0])
	hedges := conditions.has(after[0]) || doubts.hasAny(after)
	return !setOff || denies || other || hedges || next != "" && next != verdict
}
