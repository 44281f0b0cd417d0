package roster

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Paths are globs from the project's root, in which ** spans folders. A plain name also stands for all below it.
type Paths []string

const wildcards = `*?[]{}\`

// Below is the glob for everything in a folder, whatever its name.
func Below(dir string) string {
	var glob strings.Builder
	for _, r := range dir {
		if strings.ContainsRune(wildcards+"!", r) {
			glob.WriteByte('\\')
		}
		glob.WriteRune(r)
	}
	return glob.String() + "/**"
}

func whyNoGlob(glob string) string {
	switch {
	case !doublestar.ValidatePattern(glob):
		return "is not a glob: a bracket or a brace is not closed"
	case strings.HasPrefix(glob, "!"):
		return "cannot exclude files; name those that count"
	case path.IsAbs(glob) || slices.Contains(strings.Split(glob, "/"), ".."):
		return "is not relative to the project's root"
	default:
		return ""
	}
}

func isPlain(glob string) bool { return !strings.ContainsAny(glob, wildcards) }

// expand spells out what a folder's name stands for.
func expand(glob string, mayBeFolder bool) string {
	if mayBeFolder || strings.HasSuffix(glob, "/") {
		return path.Join(glob, "**") // which matches the name itself too
	}
	return path.Clean(glob)
}

// Match reports whether one of the files is among the paths.
func (p Paths) Match(files []string) bool {
	return slices.ContainsFunc(p, func(glob string) bool {
		glob = expand(glob, isPlain(glob))
		return slices.ContainsFunc(files, func(file string) bool { return doublestar.MatchUnvalidated(glob, file) })
	})
}

// MayMatch reports whether a file could be among both the paths and a plan's
// files, which are names or globs. Where that is hard to tell, it says yes.
func (p Paths) MayMatch(planned []string) bool {
	for _, glob := range p {
		glob = expand(glob, isPlain(glob))
		for _, other := range planned {
			other = expand(other, isPlain(other) && path.Ext(other) == "" || other == ".")
			if overlap(segments(glob), segments(other)) {
				return true
			}
		}
	}
	return false
}

// segments widens a glob from the first braces that hold a slash, which cannot be taken apart.
func segments(glob string) []string {
	parts := strings.Split(glob, "/")
	if i := slices.IndexFunc(parts, func(s string) bool { return strings.Count(s, "{") != strings.Count(s, "}") }); i >= 0 {
		return append(parts[:i], "**")
	}
	return parts
}

func overlap(a, b []string) bool {
	for len(a) > 0 && len(b) > 0 && a[0] != "**" && b[0] != "**" {
		if !namesOverlap(a[0], b[0]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] != "**" && b[len(b)-1] != "**" {
		if !namesOverlap(a[len(a)-1], b[len(b)-1]) {
			return false
		}
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	// With both ends agreed, a ** takes up whatever the other has left.
	named := func(s string) bool { return s != "**" }
	return len(a) > 0 && len(b) > 0 || !slices.ContainsFunc(slices.Concat(a, b), named)
}

func namesOverlap(a, b string) bool {
	if isPlain(a) || isPlain(b) {
		return doublestar.MatchUnvalidated(a, b) || doublestar.MatchUnvalidated(b, a)
	}
	startA, startB := a[:strings.IndexAny(a, wildcards)], b[:strings.IndexAny(b, wildcards)]
	endA, endB := a[strings.LastIndexAny(a, wildcards)+1:], b[strings.LastIndexAny(b, wildcards)+1:]
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}
