package change

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// spot is a line of a file or, with the line 0, the whole file.
type spot struct {
	path string
	line int64
}

// fate is what became of the code at a spot.
type fate int

const (
	kept      fate = iota // though it may have moved, or be indented differently
	rewritten             // a line that is much like it took its place
	lineGone
	fileGone
)

// carry follows a spot through the edits that were made since it was named.
func carry(from spot, edits []File) (spot, fate) {
	i := slices.IndexFunc(edits, func(f File) bool { return f.oldPath == from.path })
	if i < 0 {
		return from, kept
	}
	file := edits[i]
	if from.line == 0 && !file.isDeleted {
		return spot{file.Path, 0}, kept
	}
	line := from.line
	for at, l := range file.Lines {
		switch {
		case l.Kind == "removed" && l.Old == from.line:
			return successor(file, at, edits)
		case l.Old >= from.line && !file.isDeleted:
			return spot{file.Path, line}, kept
		case l.Kind == "added":
			line++
		case l.Kind == "removed":
			line--
		}
	}
	if file.isDeleted {
		return spot{file.Path, 0}, fileGone
	}
	return spot{file.Path, line}, kept
}

// successor looks for what became of the removed line file.Lines[at].
func successor(file File, at int, edits []File) (spot, fate) {
	code := strings.TrimSpace(file.Lines[at].Text)
	homes, loss := []File{file}, lineGone
	if file.isDeleted { // git sees no rename in a file that was also much edited
		homes, loss = slices.DeleteFunc(slices.Clone(edits), func(f File) bool { return f.oldPath != "" }), fileGone
	}
	var copies []spot
	for _, home := range homes {
		for _, l := range linesWith(home, "added", code) {
			copies = append(copies, spot{home.Path, l.New})
		}
	}
	// A brace, or a line that was there twice, says nothing of where this one went.
	isTelling := strings.ContainsFunc(code, unicode.IsLetter) && len(linesWith(file, "removed", code)) == 1
	if isTelling && len(copies) == 1 {
		return copies[0], kept
	}
	if line := closest(code, file.Lines[at:]); line > 0 {
		return spot{file.Path, line}, rewritten
	}
	return spot{file.Path, 0}, loss
}

func linesWith(file File, kind, code string) (found []Line) {
	for _, l := range file.Lines {
		if l.Kind == kind && strings.TrimSpace(l.Text) == code {
			found = append(found, l)
		}
	}
	return found
}

// closest returns the number of the added line that is most like code, among those that come before the next
// unchanged line. It is 0 when none has more than half in common with it.
func closest(code string, lines []Line) (number int64) {
	const longest = 400 // bytes; the time of a comparison grows with the square
	least := 0.5
	for _, l := range lines {
		if l.Kind == "same" {
			break
		}
		text := strings.TrimSpace(l.Text)
		length := max(len(code), len(text), 1)
		if l.Kind != "added" || length > longest {
			continue
		}
		if share := float64(levenshtein.ComputeDistance(code, text)) / float64(length); share < least {
			number, least = l.New, share
		}
	}
	return number
}
