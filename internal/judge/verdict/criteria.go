package verdict

import "strings"

const (
	unmetWords = `(?:not (?:yet |fully )?(?:met|satisfied)|unmet|(?:only )?part(?:ial)?ly met)\b`
	// setOff is what stands before a word that gives a criterion's state, and is no part of its sentence.
	setOff = `(?:^|[:—–→(\[]|\s-|->|\.\s)\s*`
)

var (
	unmetState    = pattern(setOff + unmetWords)
	metState      = pattern(`(?:` + setOff + `|\bnow )met\b`)
	unmetAnywhere = pattern(`\b` + unmetWords)
	echoedStates  = pattern(`met(?: or |[|/])not met`)
)

// saysUnmet reports whether l says that a criterion is not met. A criterion may itself hold those words,
// as in "fails when the quota is not met: met".
func (b *body) saysUnmet(l line) bool {
	lower := strings.ToLower(l.text)
	if l.quoted || b.open != nil && b.open.rulings != nil {
		return false
	}
	if isItem := b.open != nil && !saysNothing(l.text); isItem && unmetAnywhere.MatchString(b.section.name) {
		return !saysNothing(b.open.text())
	}
	if !strings.Contains(lower, "met") && !strings.Contains(lower, "satisfied") {
		return false
	}
	text := echoedStates.ReplaceAllString(bare(lower), "")
	if at := unmetState.FindStringIndex(text); at != nil {
		isHeading := at[0] == 0 && saysNothing(afterLabel(strings.TrimPrefix(text[at[1]:], " criteria")))
		return !isHeading || l.bullet != 0 && at[1] == len(text)
	}
	ofCriteria := strings.Contains(b.section.name, "CRITERI") || strings.Contains(text, "criteri")
	denied := setOf("no none").hasAny(words(text)[:min(1, len(words(text)))])
	return ofCriteria && !denied && unmetAnywhere.MatchString(text) && !metState.MatchString(text)
}
