package verdict

import "strings"

type severity int

const (
	unlabelled severity = iota
	minor
	blocking
)

var severities = map[string]severity{
	"blocking": blocking, "blocker": blocking, "blockers": blocking, "critical": blocking,
	"minor": minor, "non-blocking": minor, "nonblocking": minor, "nit": minor, "nits": minor,
}

const (
	labelWord = `(blocking|blocker|critical|minor|non[- ]?blocking|nit)`
	findingID = `([a-z]{1,3}-?\d{1,4})`
)

var (
	leadingID = pattern(`^` + markup + `(?:\[` + findingID + `\]|(f\d{1,4})\b)`)
	// A label is set off from the text: "blocking I/O in the handler" has none.
	leadingLabel = pattern(`^` + markup + `(?:severity` + markup + `:` + markup + `)?` +
		`(?:[\[(]` + markup + labelWord + markup + `[\])]|` +
		labelWord + `(?:` + markup + `(?::|[—–]|-+\s|\.?$)|\*\*|` + markup + `(\([^)]*\)` + markup + `:)))`)
	laterLabel = pattern(`[\[(]` + markup + labelWord + markup + `[\])]` + markup + `(?:[:—–]|-\s|\.?$)|` +
		`(?:[:—–.]|\s-)\s` + markup + labelWord + markup + `(?:[:—–]|-\s|\.?$)`)
	nothing = pattern(`^\(?(?:(?:there (?:are|were) |i (?:found|see) )?(?:none|nothing|0|n/a|` +
		`no(?: (?:new|other|further|known|real|major|significant|` +
		`material|obvious|remaining|blocking|minor|functional))* ` +
		`(?:bugs?|gaps?|risks?|deviations?|issues?|findings?|problems?|concerns?|defects?|blockers?)))` +
		`(?: (?:were|was|found|identified|noted|observed|detected|seen|remain|remaining|blocking|` +
		`significant|material|new|here|to|report|of|note|` +
		`that|would|block|blocks|merge|i|can|could|see|find|from|in|the|this|spec|` +
		`specification|plan|diff|change))*\)?(?:[.!;]?$|[.!;] | ?[—–(]| - )`)
)

// cutFinding splits the first line of a finding into its id, its label and its text.
func cutFinding(s string) (id string, label severity, text string) {
	const window = 200
	if m := leadingID().FindStringSubmatch(head(s, window)); m != nil {
		id, s = m[1]+m[2], afterLabel(s[len(m[0]):])
	}
	m := leadingLabel().FindStringSubmatch(head(s, window))
	if m == nil {
		return id, unlabelled, s
	}
	text = afterLabel(s[len(m[0]):])
	if m[3] != "" {
		text = bare(m[3]) + " " + text
	}
	if m := leadingID().FindStringSubmatch(head(text, window)); m != nil && id == "" {
		id, text = m[1]+m[2], afterLabel(text[len(m[0]):])
	}
	return id, severityOf(m[1] + m[2]), text
}

func severityOf(word string) severity { return severities[strings.Join(words(word), "-")] }

// labelWithin finds a label that follows a place or the text: "a.go:3 (blocking): …", "… — minor".
func labelWithin(text string) severity {
	lower := strings.ToLower(text)
	has := func(word string) bool { return strings.Contains(lower, word) }
	if !has("block") && !has("minor") && !has("nit") && !has("critical") {
		return unlabelled
	}
	if m := laterLabel().FindStringSubmatch(text); m != nil {
		return severityOf(m[1] + m[2])
	}
	return unlabelled
}

// saysNothing reports whether text only says that there is no finding. "None of the tests run" says more.
func saysNothing(text string) bool {
	text = bare(head(text, 1000))
	return len(words(text)) == 0 ||
		nothing().MatchString(text) && !setOf("but except however although besides").hasAny(words(text))
}
