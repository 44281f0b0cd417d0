// Package change draws a diff for a reader, with each finding at its line.
// The board and the HTML report both show what it draws.
package change

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// mostLines of one file are drawn. More would freeze a browser, and nobody reads them there.
const mostLines = 20000

// File is one file of a change.
type File struct {
	Path           string
	Commit         string // that its new side is of
	What           string // "new", "renamed from …" and the like; "" for a plain edit
	Added, Removed int64
	Fold           string // why it begins folded, or ""
	Lines          []Line
	LeftOut        int       // lines beyond mostLines
	Findings       []Finding // those that name no line that is drawn
	Count          int       // of all its findings
	Digest         string    // changes whenever what is drawn of it does
	IsUnchanged    bool      // it is drawn only because a finding names it

	oldPath   string // "" for a new file
	isDeleted bool
}

// Line is a line of a diff, or the heading of a hunk.
type Line struct {
	Kind     string // added, removed, same or hunk
	Old, New int64  // its numbers; 0 on a side that does not have it
	Text     string
	Findings []Finding
}

// Parse reads a patch of git's, and keeps as much of each file as is drawn.
func Parse(patch string) ([]File, error) {
	files, err := parseWhole(patch)
	for i := range files {
		file := &files[i]
		file.Fold = whyFolded(*file)
		if len(file.Lines) > mostLines {
			file.Lines, file.LeftOut = file.Lines[:mostLines], len(file.Lines)-mostLines
		}
	}
	return files, err
}

func parseWhole(patch string) ([]File, error) {
	parsed, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		return nil, fmt.Errorf("read the diff: %w", err)
	}
	files := make([]File, len(parsed))
	for i, f := range parsed {
		files[i] = fileOf(f)
	}
	return files, nil
}

func fileOf(f *gitdiff.File) File {
	file := File{Path: f.NewName, What: describe(f), oldPath: f.OldName, isDeleted: f.IsDelete}
	if f.IsDelete {
		file.Path = f.OldName
	}
	for _, hunk := range f.TextFragments {
		file.Added += hunk.LinesAdded
		file.Removed += hunk.LinesDeleted
		file.Lines = appendHunk(file.Lines, hunk)
	}
	file.addToDigest(f.OldOIDPrefix + f.NewOIDPrefix + file.Path + file.What)
	return file
}

func (f *File) addToDigest(text string) {
	f.Digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(f.Digest+text)))
}

func appendHunk(lines []Line, hunk *gitdiff.TextFragment) []Line {
	lines = append(slices.Grow(lines, len(hunk.Lines)+1), Line{Kind: "hunk", Text: strings.TrimSpace(hunk.Header())})
	before, after := hunk.OldPosition, hunk.NewPosition
	for _, l := range hunk.Lines {
		line := Line{Kind: "same", Old: before, New: after, Text: strings.TrimSuffix(l.Line, "\n")}
		switch l.Op {
		case gitdiff.OpAdd:
			line.Kind, line.Old = "added", 0
		case gitdiff.OpDelete:
			line.Kind, line.New = "removed", 0
		}
		if l.Old() {
			before++
		}
		if l.New() {
			after++
		}
		lines = append(lines, line)
		if l.NoEOL() {
			lines = append(lines, Line{Kind: "hunk", Text: "no newline at the end of the file"})
		}
	}
	return lines
}

func describe(f *gitdiff.File) string {
	var facts []string
	switch {
	case f.IsNew:
		facts = append(facts, "new")
	case f.IsDelete:
		facts = append(facts, "deleted")
	case f.IsRename:
		facts = append(facts, "renamed from "+f.OldName)
	}
	if f.OldMode != 0 && f.NewMode != 0 && f.OldMode != f.NewMode {
		facts = append(facts, fmt.Sprintf("mode %o to %o", f.OldMode, f.NewMode))
	}
	if f.IsBinary {
		facts = append(facts, "binary")
	}
	return strings.Join(facts, ", ")
}
