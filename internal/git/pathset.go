package git

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// pathSet is a set of files and whole folders.
type pathSet struct {
	members map[string]bool
	above   map[string]bool // the folders that lead to a member
}

func newPathSet(lists ...[]string) pathSet {
	s := pathSet{members: map[string]bool{}, above: map[string]bool{}}
	for _, name := range slices.Concat(lists...) {
		name = strings.TrimSuffix(name, "/")
		s.members[name] = true
		for dir := range parents(name) {
			s.above[dir] = true
		}
	}
	return s
}

// covers reports whether name is a member or lies inside one.
func (s pathSet) covers(name string) bool {
	for dir := range parents(name) {
		if s.members[dir] {
			return true
		}
	}
	return s.members[name]
}

// outside returns the largest pieces of names that hold nothing of the set. It opens folders under root to find them.
func (s pathSet) outside(root string, names []string) ([]string, error) {
	var pieces []string
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		if s.covers(name) {
			continue
		}
		if !s.above[name] || !isDir(filepath.Join(root, name)) {
			pieces = append(pieces, name)
			continue
		}
		inside, err := children(root, name)
		if err == nil {
			inside, err = s.outside(root, inside)
		}
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, inside...)
	}
	return pieces, nil
}

// parents yields the folders above name, outermost first.
func parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			if name[i] == '/' && !yield(name[:i]) {
				return
			}
		}
	}
}
