package verdict

import (
	"strings"

	"agent-team/internal/sanitize"
)

// question is what a judge was asked: to follow marker with one of allowed.
type question struct {
	marker  string
	name    string // the marker, bare and in lower case, without its colon
	allowed wordSet
	forms   []form
}

type form struct{ text, verdict string }

// symbolMarker stands in for a marker that is all emoji or emphasis, which reading would strip.
const symbolMarker = "symbolmarker"

func newQuestion(marker string, allowed []string) question {
	q := question{marker: marker, name: strings.ToLower(strings.Trim(bare(marker), "#: "))}
	if len(words(q.name)) == 0 {
		q.name = symbolMarker
	}
	for _, verdict := range allowed {
		verdict = strings.ToLower(verdict)
		q.allowed = append(q.allowed, verdict)
		for _, text := range spellings[verdict] {
			q.forms = append(q.forms, form{text, verdict})
		}
		q.forms = append(q.forms, form{bare(verdict), verdict})
	}
	for _, verdict := range q.allowed { // last, since one verdict's synonym may itself be allowed
		for _, text := range synonyms(verdict) {
			q.forms = append(q.forms, form{text, verdict})
		}
	}
	return q
}

// prepare returns the reply as the text to read, and the experiments that it asks for.
func (q question) prepare(reply string) (text string, experiments []string) {
	text, experiments = cutExperiments(foldRepros(q.fromJSON(sanitize.WithoutThinking(reply))))
	if q.name == symbolMarker {
		text = strings.ReplaceAll(text, q.marker, symbolMarker+":")
	}
	return normalize(text), experiments
}

// qualifiers are words before the marker that leave it the judge's own: "Final verdict".
var qualifiers = pattern(`^(\d\. )?((my|final|overall|audit|review|verification|updated|revised) ){1,3}|^\d\. `)

// cutMarker returns what follows the marker on a line that starts with it. The value is "" under a heading.
func (q question) cutMarker(l line) (value string, ok bool) {
	if !strings.Contains(strings.ToLower(bare(head(l.text, 64+2*len(q.marker)))), q.name) {
		return "", false
	}
	text := bare(l.text)
	rest, ok := cutWord(text, q.name)
	if !ok {
		rest, ok = cutWord(text[len(qualifiers.FindString(text)):], q.name)
	}
	if !ok {
		return "", false
	}
	rest = q.withoutChoices(strings.TrimSpace(rest))
	for _, mark := range []string{":", "=", "- ", "—", "–", "→", "->"} {
		if value, ok := strings.CutPrefix(rest, mark); ok {
			value = strings.TrimSpace(value)
			if again, repeated := cutWord(value, q.name+":"); repeated {
				value = strings.TrimSpace(again)
			}
			return value, true
		}
	}
	// With nothing between them, "Verdict passed to the caller" is a sentence.
	verdict, more := q.cutVerdict(rest)
	return rest, rest == "" || verdict != "" && (len(words(more)) == 0 || !strings.HasSuffix(q.marker, ":"))
}

// withoutChoices removes an echo of the choices, such as "(pass/fail)", from after the marker.
func (q question) withoutChoices(rest string) string {
	choices, after, found := strings.Cut(rest, ")")
	after = strings.TrimSpace(after)
	if found && strings.HasPrefix(choices, "(") && (after == "" || after[0] == ':') && q.echoes(words(choices)) {
		return after
	}
	return rest
}
