package verdict

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent-team/internal/lazy"
)

// Files are the paths that a finding may speak of.
type Files struct{ Changed, All []string }

// aroundPath is what models put around a path.
const aroundPath = "`*\"'()[],:"

// lineMark is what follows a path to name a line: ":12", "#L12", ", line 12" or " (lines 12-20)".
var lineMark = lazy.Regexp("(?i)[`*\"']*(?::[ ~]?L?|#L|[,:]? \\(?(?:at |on )?lines? )(\\d{1,7})")

// Locate returns the first place that a finding names, with the path as the repository
// spells it, so that two reviewers' ways to write it meet. Either part may be zero.
func (f Files) Locate(text string) (file string, line int) {
	for _, m := range lineMark.FindAllStringSubmatchIndex(text, 8) {
		if file = f.endOf(text[:m[0]]); file != "" {
			line, _ = strconv.Atoi(text[m[2]:m[3]]) // seven digits at most
			return file, line
		}
	}
	first, _, _ := strings.Cut(text, " ")
	return f.endOf(strings.TrimRight(first, aroundPath)), 0
}

// endOf returns the file whose path ends text: the longest that is there whole,
// else the one changed file that ends as text does.
func (f Files) endOf(text string) (file string) {
	for _, path := range f.All {
		if before, ok := strings.CutSuffix(text, path); ok && len(path) > len(file) && !endsInName(before) {
			file = path
		}
	}
	if file != "" {
		return file
	}
	tail := "/" + text[strings.LastIndexAny(text, aroundPath+" \n")+1:]
	for _, path := range f.Changed {
		if strings.HasSuffix(path, tail) {
			if file != "" {
				return ""
			}
			file = path
		}
	}
	return file
}

func endsInName(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(last) || unicode.IsDigit(last) || strings.ContainsRune("._-", last)
}
