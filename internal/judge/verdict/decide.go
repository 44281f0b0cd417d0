package verdict

import (
	"fmt"
	"strings"

	"agent-team/internal/sanitize"
)

// tally collects the verdicts of a reply: those that the judge gave, and those that it only showed.
type tally struct {
	question
	given     answer
	mentioned map[string]string // verdict to the first line that mentions it
	echo      string

	previous   line
	awaited    bool // previous was the marker alone
	listed     bool // previous was the word under the marker
	chooses    bool // previous was the marker with all the choices
	favoured   bool // previous gave a favourable verdict
	itemIndent int  // of the list item in hand, or -1
}

// decide returns the one clear verdict in text.
func (q question) decide(text string) (answer, error) {
	t := tally{question: q, mentioned: map[string]string{}, itemIndent: -1}
	for l := range lines(text) {
		if t.favoured && !l.afterGap && wrappedHedge.MatchString(bare(head(l.raw, 32))) {
			return answer{}, q.refuse("%q %s", quote(t.previous.raw+" "+l.raw), hedged)
		}
		a := t.read(l)
		switch {
		case a == answer{}:
			t.mentions(l)
		case a.flaw == echoed:
			t.echo = l.raw
		case a.flaw != "":
			return answer{}, q.refuse("%q %s", quote(l.raw), a.flaw)
		case t.given.verdict == "":
			t.given = a
		case t.given.verdict != a.verdict:
			return answer{}, q.refuse("the reply has two verdicts that disagree, %s and %s", t.given.verdict, a.verdict)
		}
		t.previous, t.favoured = l, favourable.has(a.verdict)
	}
	return t.conclude()
}

// read returns the answer that the judge gives on l and does not quote, if there is one.
func (t *tally) read(l line) answer {
	nested := t.itemIndent >= 0 && l.indent >= t.itemIndent+2
	if !nested {
		t.itemIndent = -1
		if l.bullet != 0 {
			t.itemIndent = l.indent
		}
	}
	awaited, listed := t.awaited, t.listed
	t.awaited, t.listed = false, false
	value, marked := t.cutMarker(l)
	switch {
	case l.quoted || l.bullet == '+' || l.bullet == '|':
	case marked && (nested || l.indent >= 4 || reportedSpeech.MatchString(bare(t.previous.text))):
	case marked && value == "":
		t.awaited = true
	case marked:
		a := t.answer(value, l.raw)
		t.listed = a.flaw == echoed // the choice may stand under it
		t.chooses = t.listed
		return a
	case awaited || listed:
		// Prose under the heading is no verdict, but a second bare word makes a list of choices.
		if a := t.answer(bare(l.text), l.raw); a.flaw != unknown && (awaited || a.reason == "") {
			t.listed, t.chooses = awaited || t.chooses, false
			return a
		}
	}
	return answer{}
}

var (
	wrappedHedge = pattern(`^\(?((?-i:if|but|or|once)|only if|unless|provided|assuming)\b`)
	// A line that introduces the next one as a quotation or a supposition.
	reportedSpeech = pattern(`\b(said|says|wrote|writes|claim(s|ed)|reads|contains|prints|` +
		`example|e\.g|if|would|previous(ly)?|earlier)\b.*:$`)
	// What may stand between the marker and a verdict that is only mentioned.
	mentionGap = pattern(`^( ?\([^)]*\) ?:)?[^\pL\pN]*` +
		`((is|was|be|would|should|must|of|to|remains|still)\b[^\pL\pN]*)*`)
	moreChoices = pattern(`^ ?([|/]|or\b)`)
)

// mentions notes the verdicts in a line that gives none itself.
func (t *tally) mentions(l line) {
	const window = 80
	text := strings.ToLower(bare(l.raw))
	note := func(s string) {
		verdict, rest := t.cutVerdict(s[len(mentionGap.FindString(head(s, window))):])
		if verdict != "" && moreChoices.MatchString(head(rest, window)) {
			t.echo = l.raw
		} else if verdict != "" && t.mentioned[verdict] == "" {
			t.mentioned[verdict] = l.raw
		}
	}
	if value, marked := t.cutMarker(line{text: strings.TrimLeft(t.previous.text, ">#-+*• ")}); marked && value == "" {
		note(text)
	}
	for {
		_, rest, found := strings.Cut(text, t.name)
		if !found {
			return
		}
		note(rest)
		text = rest
	}
}

func (t *tally) conclude() (answer, error) {
	for _, verdict := range t.allowed {
		switch source := t.mentioned[verdict]; {
		case source == "":
		case t.given.verdict == "":
			return answer{}, t.refuse("the verdict in %q is quoted or inside a sentence", quote(source))
		case verdict != t.given.verdict && favourable.has(t.given.verdict):
			return answer{}, t.refuse(
				"the verdict is %s, yet the reply also has %q; leave other verdicts out, even as quotations",
				t.given.verdict, quote(source))
		}
	}
	switch {
	case t.given.verdict != "":
		return t.given, nil
	case t.echo != "":
		return answer{}, t.refuse("%q %s", quote(t.echo), echoed)
	}
	return answer{}, t.refuse("the reply has no verdict")
}

// refuse words its advice so that a judge who repeats it has given no verdict by that.
func (q question) refuse(format string, args ...any) error {
	return fmt.Errorf("%s; write one line of its own that has only %q and one of these words: %s",
		fmt.Sprintf(format, args...), q.marker, strings.Join(q.allowed, ", "))
}

func quote(s string) string { return sanitize.Line(head(s, 8*quoteWidth), quoteWidth) }
