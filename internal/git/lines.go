package git

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

// linesOf splits a file so that a line is the same with or without a line break after it.
// A final line break shows as an empty last line.
func linesOf(text string) []string { return strings.Split(text, "\n") }

// hasChange reports whether now visibly holds the change between from and to: every line that the change adds is in
// its place, and none that it removes is back. Other edits may touch it, except where it only removes lines,
// since a new line there may be the removed one in other words.
func hasChange(now, from, to []string) bool {
	// kept[i+1] is where line i of to is in now, or gone. The first and last items stand for the ends of the file.
	const gone = -2
	kept := slices.Repeat([]int{gone}, len(to)+2)
	kept[0], kept[len(to)+1] = -1, len(now)
	for _, same := range commonRuns(to, now) {
		for i := range same.Size {
			kept[same.A+i+1] = same.B + i
		}
	}
	var inFrom, inTo int // the ends of the previous run
	for _, same := range commonRuns(from, to) {
		removed, added := from[inFrom:same.A], kept[inTo+1:same.B+1]
		if slices.Contains(added, gone) {
			return false
		}
		if len(removed) > 0 {
			above, below := inTo, same.B+1
			for kept[above] == gone {
				above--
			}
			for kept[below] == gone {
				below++
			}
			var others []string // the lines of now at the place of the change that are not from it
			for i := kept[above] + 1; i < kept[below]; i++ {
				if _, own := slices.BinarySearch(added, i); !own {
					others = append(others, now[i])
				}
			}
			if len(added) == 0 && len(others) > 0 || shareALine(removed, others) {
				return false
			}
		}
		inFrom, inTo = same.A+same.Size, same.B+same.Size
	}
	return true
}

// commonRuns returns the runs of lines that a and b share, in order. The last one reaches their ends, and may be empty.
func commonRuns(a, b []string) []difflib.Match {
	var head, tail int
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	runs := []difflib.Match{{Size: head}}
	for _, run := range difflib.NewMatcher(a[head:len(a)-tail], b[head:len(b)-tail]).GetMatchingBlocks() {
		if run.Size > 0 {
			runs = append(runs, difflib.Match{A: head + run.A, B: head + run.B, Size: run.Size})
		}
	}
	return append(runs, difflib.Match{A: len(a) - tail, B: len(b) - tail, Size: tail})
}

func shareALine(a, b []string) bool {
	inB := map[string]bool{}
	for _, line := range b {
		inB[line] = true
	}
	return slices.ContainsFunc(a, func(line string) bool { return inB[line] })
}
