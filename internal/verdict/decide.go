package verdict

import (
	"fmt"
	"strings"

	"agent-team/internal/plain"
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
	return q
}

func (q question) prepare(reply string) string {
	if q.name == symbolMarker {
		reply = strings.ReplaceAll(reply, q.marker, symbolMarker+":")
	}
	return normalize(reply)
}

var (
	qualifiers = pattern(`^(\d\. )?((my|final|overall|audit|review|verification|updated|revised) ){1,3}|^\d\. `)
	// A line that hands the next one to somebody else, or to a supposition.
	reportedSpeech = pattern(`\b(said|says|wrote|writes|claim(s|ed)|reads|contains|prints|example|e\.g|if|would|previous(ly)?|earlier)\b.*:$`)
)

// cutMarker returns what follows the marker on a line that starts with it. The value is "" under a heading.
func (q question) cutMarker(l line) (value string, ok bool) {
	if !strings.Contains(strings.ToLower(bare(head(l.text, 64+2*len(q.marker)))), q.name) {
		return "", false
	}
	text := bare(l.text)
	rest, ok := cutWord(text, q.name)
	if !ok {
		rest, ok = cutWord(text[len(qualifiers().FindString(text)):], q.name)
	}
	if !ok {
		return "", false
	}
	rest = strings.TrimSpace(rest)
	for _, mark := range []string{":", "=", "- ", "—", "–", "→", "->"} {
		if value, ok := strings.CutPrefix(rest, mark); ok {
			return strings.TrimSpace(value), true
		}
	}
	// With nothing between them, "Verdict passed to the caller" is a sentence.
	verdict, more := q.cutVerdict(rest)
	return rest, rest == "" || verdict != "" && (len(words(more)) == 0 || !strings.HasSuffix(q.marker, ":"))
}

// tally collects the verdicts of a reply: those that the judge gave, and those that it only showed.
type tally struct {
	given     answer
	mentioned map[string]string // verdict to the first line that mentions it
	echo      string
}

// decide returns the one clear verdict in text.
func (q question) decide(text string) (answer, error) {
	t := tally{mentioned: map[string]string{}}
	var previous line
	awaited, listed := false, false // the previous line was the bare marker; the word under it
	itemIndent := -1
	for l := range lines(text) {
		nested := itemIndent >= 0 && l.indent >= itemIndent+2
		if !nested {
			if itemIndent = -1; l.bullet != 0 {
				itemIndent = l.indent
			}
		}
		value, marked := q.cutMarker(l)
		own := !l.quoted && l.bullet != '+' && l.bullet != '|'
		under := awaited || listed
		var a answer
		switch {
		case marked && own && !nested && l.indent < 4 && !reportedSpeech().MatchString(bare(previous.text)):
			if awaited, listed = value == "", false; !awaited {
				a = q.answer(value, l.raw)
			}
		case under && !marked:
			// Prose under the heading is no verdict, and a second word makes a list of choices.
			a = q.answer(bare(l.text), l.raw)
			if a.flaw == unknown || listed && a.reason != "" {
				a = answer{}
			} else if !own {
				t.mention(a.verdict, l)
				a = answer{}
			}
			awaited, listed = false, awaited && a.verdict != ""
			q.mentions(l, previous, &t)
		default:
			awaited, listed = false, false
			q.mentions(l, previous, &t)
		}
		switch {
		case a == answer{}:
		case a.flaw == echoed:
			t.echo = l.raw
		case a.flaw != "":
			return answer{}, q.refuse("%q %s", quote(l.raw), a.flaw)
		case t.given.verdict == "":
			t.given = a
		case t.given.verdict != a.verdict:
			return answer{}, q.refuse("the reply has two verdicts that disagree, %s and %s", t.given.verdict, a.verdict)
		}
		previous = l
	}
	return q.conclude(t)
}

func (t *tally) mention(verdict string, l line) {
	if t.mentioned[verdict] == "" {
		t.mentioned[verdict] = l.raw
	}
}

var (
	// What may stand between the marker and a verdict that is only mentioned.
	mentionGap  = pattern(`^( ?\([^)]*\) ?:)?[^\pL\pN]*((is|was|be|would|should|must|of|to|remains|still)\b[^\pL\pN]*)*`)
	moreChoices = pattern(`^ ?([|/]|or\b)`)
)

// mentions notes the verdicts in a line that gives none itself.
func (q question) mentions(l, previous line, t *tally) {
	const window = 80
	text := strings.ToLower(bare(l.raw))
	note := func(s string) {
		verdict, rest := q.cutVerdict(s[len(mentionGap().FindString(head(s, window))):])
		if verdict != "" && moreChoices().MatchString(head(rest, window)) {
			t.echo = l.raw
		} else if verdict != "" {
			t.mention(verdict, l)
		}
	}
	if value, marked := q.cutMarker(line{text: strings.TrimLeft(previous.text, "># ")}); marked && value == "" && previous.quoted {
		note(text)
	}
	for {
		_, rest, found := strings.Cut(text, q.name)
		if !found {
			return
		}
		note(rest)
		text = rest
	}
}

func (q question) conclude(t tally) (answer, error) {
	for _, verdict := range q.allowed {
		switch source := t.mentioned[verdict]; {
		case source == "":
		case t.given.verdict == "":
			return answer{}, q.refuse("the verdict in %q is quoted or inside a sentence", quote(source))
		case verdict != t.given.verdict && favourable.has(t.given.verdict):
			return answer{}, q.refuse("the verdict is %s, yet the reply also has %q; leave other verdicts out, even as quotations",
				t.given.verdict, quote(source))
		}
	}
	switch {
	case t.given.verdict != "":
		return t.given, nil
	case t.echo != "":
		return answer{}, q.refuse("%q %s", quote(t.echo), echoed)
	}
	return answer{}, q.refuse("the reply has no verdict")
}

// refuse words its advice so that a judge who repeats it has given no verdict by that.
func (q question) refuse(format string, args ...any) error {
	return fmt.Errorf("%s; write one line of its own that has only %q and one of these words: %s",
		fmt.Sprintf(format, args...), q.marker, strings.Join(q.allowed, ", "))
}

func quote(s string) string { return plain.Line(head(s, 8*quoteWidth), quoteWidth) }
