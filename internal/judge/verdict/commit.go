package verdict

import "strings"

var (
	commitLabel = pattern(`^[#\s]*` + markup + `(?-i:COMMIT|Commit)(?: message| subject)?` + markup + `(?::` + `[*_\s]*|$)`)
	// afterCommit is a line of the judge's answer, and so no longer of the message.
	afterCommit = pattern(`^[#\s]*` + markup + `(?-i:CRITERIA|DEVIATIONS|BUGS|GAPS|FINDINGS|REASON)` + markup + `(:|$)`)
)

// cutCommit takes the commit message that a reply proposes out of it, so that none of its words is read as the judge's own.
func (q question) cutCommit(text string) (rest, message string) {
	var kept, taken []string
	var quotes quoting
	inside := false
	for raw := range strings.Lines(text) {
		l := line{raw: strings.TrimRight(raw, "\n"), text: strings.TrimSpace(raw)}
		l.cutMarks()
		quoted := quotes.covers(l)
		label := commitLabel.FindString(head(l.raw, 40))
		switch {
		case !quoted && label != "" && taken == nil:
			inside, taken = true, []string{l.raw[len(label):]}
			continue
		case inside && !quoted && q.endsCommit(l):
			inside = false
		}
		if fence, _ := cutFence(raw); !inside {
			kept = append(kept, raw)
		} else if fence == "" {
			taken = append(taken, l.raw)
		}
	}
	subject, body, _ := strings.Cut(strings.TrimSpace(strings.Join(taken, "\n")), "\n")
	if strings.Count(subject, "`") == 2 && strings.HasPrefix(subject, "`") && strings.HasSuffix(subject, "`") {
		subject = strings.Trim(subject, "`")
	}
	if saysNothing(subject) {
		return strings.Join(kept, ""), ""
	}
	message = strings.TrimSpace(strings.TrimSuffix(subject, "**")) + "\n\n" + strings.TrimSpace(body)
	return strings.Join(kept, ""), strings.TrimSpace(message)
}

func (q question) endsCommit(l line) bool {
	_, isVerdict := q.cutMarker(l)
	_, isRuling := cutRulings(l.text)
	_, label, _ := cutFinding(l.text)
	return isVerdict || isRuling || label != unlabelled || afterCommit.MatchString(head(l.raw, 40))
}
