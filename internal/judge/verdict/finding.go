package verdict

import (
	"slices"
	"strings"
)

type severity int

const (
	unlabelled severity = iota
	intended
	minor
	blocking
)

var severities = map[string]severity{
	"blocking": blocking, "blocker": blocking, "blockers": blocking, "critical": blocking,
	"severe": blocking, "major": blocking, "high": blocking, "p0": blocking, "p1": blocking,
	"low": minor, "p2": minor, "p3": minor,
	"minor": minor, "non-blocking": minor, "nonblocking": minor, "nit": minor, "nits": minor,
}

var labelStems = setOf("block minor nit critical sever major high low p0 p1 p2 p3")

const (
	weights   = `blocking|blocker|critical|severe|major|high|low|p[0-3]|minor|non[- ]?blocking|nit`
	labelWord = `(` + weights + `)`
	// "Intended" is a label only at the start of a finding, since many a sentence ends with it.
	firstWord = `(` + weights + `|intended)`
	findingID = `([a-z]{1,3}-?\d{1,4})`
)

var (
	leadingID = pattern(`^` + markup + `(?:\[` + findingID + `\]|(f\d{1,4})\b)`)
	// A label is set off from the text: "blocking I/O in the handler" has none.
	leadingLabel = pattern(`^` + markup + `(?:(?:severity|priority)` + markup + `:` + markup + `)?` +
		`(?:[\[(]` + markup + firstWord + markup + `[\])]|` +
		firstWord + `(?:` + markup + `(?::|[—–]|-+\s|\.?$)|\*\*|` + markup + `(\([^)]*\)` + markup + `:)))`)
	laterLabel = pattern(`[\[(]` + markup + labelWord + markup + `[\])]` + markup + `(?:[:—–]|-\s|\.?$)|` +
		`(?:[:—–.]|\s-)\s` + markup + labelWord + markup + `(?:[:—–]|-\s|\.?$)`)
	// What marks a bug as grave wherever it stands, and is never part of a sentence.
	graveMark = pattern(`(?:^|[\s\[(*])(?-i:CRITICAL|P0)(?:[\s\])*:,]|$)|[\[(]critical[\])]|` +
		`\b(?:severity|priority)` + markup + `[:=]` + markup + `(?:critical|high|blocking|p[01])\b`)
	echoedLabels = pattern(`^` + markup + `blocking ?[|/] ?minor` + markup + `:`)
	nothing      = pattern(`^\(?(?:(?:there (?:are|were) |i (?:found|see) )?(?:none|nothing|0|n/a|` +
		`no(?: (?:new|other|further|known|real|major|significant|` +
		`material|obvious|remaining|blocking|minor|functional))* ` +
		`(?:bugs?|gaps?|risks?|deviations?|issues?|findings?|problems?|concerns?|defects?|blockers?|regressions?)))` +
		`(?: (?:were|was|found|identified|noted|observed|detected|seen|remain|remaining|blocking|` +
		`significant|material|new|here|to|report|of|note|` +
		`that|would|block|blocks|merge|i|can|could|see|find|from|in|the|this|spec|` +
		`specification|plan|diff|change))*\)?(?:[.!;]?$|[.!;] | ?[—–(]| - )`)
	// With a capital, it may be Python's None that a finding is about.
	noneBecause = pattern(`^(?-i:none)[,:] `)
)

// cutFinding splits the first line of a finding into its id, its label and its text.
func cutFinding(s string) (id string, label severity, text string) {
	const window = 200
	s = strings.TrimSpace(s[len(echoedLabels.FindString(head(s, window))):])
	isLabel := leadingLabel.MatchString(head(s, window)) // "[P0]" is no id
	if m := leadingID.FindStringSubmatch(head(s, window)); m != nil && !isLabel {
		id, s = m[1]+m[2], afterLabel(s[len(m[0]):])
	}
	m := leadingLabel.FindStringSubmatch(head(s, window))
	if m == nil {
		return id, unlabelled, s
	}
	text = afterLabel(s[len(m[0]):])
	if m[3] != "" {
		text = bare(m[3]) + " " + text
	}
	if m := leadingID.FindStringSubmatch(head(text, window)); m != nil && id == "" {
		id, text = m[1]+m[2], afterLabel(text[len(m[0]):])
	}
	return id, severityOf(m[1] + m[2]), text
}

// severityOf reads the label of one finding. "Intended" is not among the severities, since those label headings too.
func severityOf(word string) severity {
	if strings.EqualFold(word, "intended") {
		return intended
	}
	return severities[strings.Join(words(word), "-")]
}

// labelWithin finds a label that follows a place or the text: "a.go:3 (blocking): …", "… — minor".
func labelWithin(text string) severity {
	lower := strings.ToLower(text)
	has := func(word string) bool { return strings.Contains(lower, word) }
	if !slices.ContainsFunc(labelStems, has) { // which is far cheaper than the patterns
		return unlabelled
	}
	if graveMark.MatchString(text) {
		return blocking
	}
	if m := laterLabel.FindStringSubmatch(text); m != nil {
		return severityOf(m[1] + m[2])
	}
	return unlabelled
}

// saysNothing reports whether text only says that there is no finding. "None of the tests run" says more.
func saysNothing(text string) bool {
	text = head(text, 1000)
	text = bare(text[len(echoedLabels.FindString(text)):])
	if len(words(text)) == 0 || noneElsewhere.has(strings.Join(words(text), "")) {
		return true
	}
	denies := nothing.MatchString(text) || noneBecause.MatchString(text)
	return denies && !setOf("but except however although besides aside apart").hasAny(words(text))
}
