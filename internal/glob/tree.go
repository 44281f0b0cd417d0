package glob

import (
	"slices"
	"strings"
)

// Tree is a list of files, arranged so that many patterns can each skip the top folders that they cannot enter.
type Tree []branch

// branch is a stretch of the list that lies in one top folder, or at the root when that is "".
type branch struct {
	top   string
	files []string
}

// NewTree keeps the order of files, and is quickest when they are sorted.
func NewTree(files []string) Tree {
	var t Tree
	for i, file := range files {
		top := file[:max(strings.IndexByte(file, '/'), 0)]
		if len(t) == 0 || t[len(t)-1].top != top {
			t = append(t, branch{top, files[i:i]})
		}
		last := &t[len(t)-1]
		last.files = last.files[:len(last.files)+1]
	}
	return t
}

// Filter returns the files that p matches.
func (t Tree) Filter(p Pattern) []string {
	var matched []string
	for _, b := range t {
		switch {
		case b.top != "" && !wild(b.top) && within([]string{b.top, deep}, []Pattern{p}):
			matched = append(matched, b.files...)
		case b.top == "", slices.ContainsFunc(p.forms, b.entered):
			matched = append(matched, p.Filter(b.files)...)
		}
	}
	return matched
}

func (b branch) entered(f form) bool {
	return f.names[0] == deep || len(f.names) > 1 && matchName(f.names[0], b.top)
}
