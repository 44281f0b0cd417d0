package results

import (
	"slices"
	"strconv"
	"strings"
)

// maxOutput is the most that is kept of one failure's text.
const maxOutput = 4096

// separator stands between a group and its test, for runners that have no sign of their own.
const separator = " › "

// plainLines splits output into lines without colours. A carriage return ends a line too.
func plainLines(output string) []string {
	var plain strings.Builder
	plain.Grow(len(output))
	for {
		before, after, found := strings.Cut(output, "\x1b[")
		plain.WriteString(before)
		end := strings.IndexFunc(after, func(r rune) bool { return r < ' ' || r > '?' })
		if !found || end < 0 {
			break
		}
		if after[end] >= '@' && after[end] <= '~' {
			end++
		}
		output = after[end:]
	}
	text := strings.ReplaceAll(plain.String(), "\r\n", "\n")
	return strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
}

// excerpt joins a failure's lines. Of a long text it keeps both ends, since runners put the cause at either.
func excerpt(lines []string) string {
	const gap = "\n[...]\n"
	text := strings.Trim(strings.Join(lines, "\n"), "\n")
	if len(text) > maxOutput {
		half := (maxOutput - len(gap)) / 2
		text = text[:half] + gap + text[len(text)-half:]
	}
	return strings.ToValidUTF8(text, "")
}

// until returns the lines before the first one that ends them.
func until(lines []string, ends func(line string) bool) []string {
	end := slices.IndexFunc(lines, ends)
	if end < 0 {
		return lines
	}
	return lines[:end]
}

func hasPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func anyLine(lines []string, prefixes ...string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return hasPrefix(line, prefixes...) })
}

// indented splits a line into the number of its leading spaces and the rest.
func indented(line string) (int, string) {
	text := strings.TrimLeft(line, " ")
	return len(line) - len(text), text
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // What is no number counts nothing.
	return n
}

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}

// numbered returns the text after a list's number, as in "  12) text".
func numbered(line string) (string, bool) {
	_, text := indented(line)
	if text == "" || text[0] < '0' || text[0] > '9' {
		return "", false
	}
	n, rest, found := strings.Cut(text, ") ")
	return rest, found && isNumber(n)
}

// counts reads a summary such as "2 failed, 1 passed" into the number before each word.
func counts(summary string) map[string]int {
	found := map[string]int{}
	words := strings.Fields(summary)
	for i := 1; i < len(words); i++ {
		found[strings.TrimRight(words[i], ",;")] += number(words[i-1])
	}
	return found
}

// untimed removes a duration such as " (12 ms)" from the end of a title. Open is what stands before the number.
func untimed(title, open string) string {
	at := strings.LastIndex(title, open)
	if at < 0 {
		return title
	}
	rest := title[at+len(open):]
	unit := strings.TrimLeft(rest, "0123456789.")
	if unit != rest && slices.Contains([]string{"ms", "s"}, strings.Trim(unit, " )]")) {
		return title[:at]
	}
	return title
}

// outline holds the groups around the present line of an indented list of tests.
type outline []string

// open starts a group at a depth, which ends the groups at that depth and below.
func (o *outline) open(depth int, title string) {
	*o = append((*o)[:min(max(depth, 0), len(*o))], title)
}

// name returns the full name of a test at a depth.
func (o outline) name(depth int, title string) string {
	groups := o[:min(max(depth, 0), len(o))]
	if len(groups) == 0 {
		return title
	}
	return strings.Join(groups, separator) + separator + title
}
