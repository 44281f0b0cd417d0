package publish

import (
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	cutHere = "\n\n(This part is too long for GitHub, and is cut here.)\n\n"
	// leastKept is how many characters of each section stay before any of those that are kept is cut.
	leastKept = 1000
)

// fit joins the sections into a text of at most room characters. It cuts the longest first, so that every heading
// and every short section stays, and it cuts those that are kept last.
func fit(sections []section, room int) string {
	lengths := make([]int, len(sections))
	for i, s := range sections {
		lengths[i] = utf8.RuneCountInString(s.text)
	}
	// As the allowance grows, first all sections grow to leastKept, then those that are kept, and last the others.
	share := func(s section, allowance int) int {
		if s.isKept() {
			return allowance
		}
		return max(min(allowance, leastKept), allowance-room)
	}
	overflows := func(allowance int) bool {
		total := 0
		for i, s := range sections {
			total += min(lengths[i], share(s, allowance))
		}
		return total > room
	}
	allowance := sort.Search(2*room+2, overflows) - 1
	var text strings.Builder
	for i, s := range sections {
		if most := share(s, allowance); lengths[i] > most {
			s.text = shorten(s.text, most)
		}
		text.WriteString(s.text)
	}
	return text.String()
}

// shorten returns the beginning of a text that is longer than most characters, and says that it was cut.
// It leaves no code or comment open, which would hide what follows, or show as prose what was code.
func shorten(text string, most int) string {
	runes := []rune(text)
	for keep := most - len(cutHere); keep > 0; keep -= len(cutHere) {
		start := string(runes[:keep])
		start = start[:max(strings.LastIndexAny(start, " \n"), 0)]
		lastLine := start[strings.LastIndex(start, "\n")+1:]
		if strings.Count(lastLine, "`")%2 == 1 {
			start = start[:len(start)-len(lastLine)+strings.LastIndex(lastLine, "`")]
		}
		var open enclosure
		for line := range strings.Lines(start) {
			open = open.after(line)
		}
		short := strings.TrimSpace(start+"\n"+string(open)) + cutHere
		if utf8.RuneCountInString(short) <= most {
			return short
		}
	}
	return ""
}
