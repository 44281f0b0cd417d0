package roster

import (
	"slices"
	"strings"

	"agent-team/internal/glob"
)

// Paths are the globs that a command is scoped to. One with no "*" or "?" also stands for all below it,
// even when it has an extension. A malformed one matches every file, so that it never skips a gate.
type Paths []string

// Below is the glob for everything in a folder, whatever its name.
func Below(dir string) string { return glob.Escape(dir) + "/**" }

// Match reports whether one of the files is among the paths.
func (p Paths) Match(files []string) bool {
	return p.any(files, glob.Pattern.Match)
}

// MayMatch reports whether a file could be among both the paths and a plan's
// files, which are names or globs. Where that is hard to tell, it says yes.
func (p Paths) MayMatch(planned []string) bool {
	return p.any(planned, func(scope glob.Pattern, entry string) bool {
		other, err := glob.Parse(entry)
		return err != nil || scope.Overlaps(other)
	})
}

func (p Paths) any(entries []string, matches func(glob.Pattern, string) bool) bool {
	return slices.ContainsFunc(p, func(text string) bool {
		if !strings.ContainsAny(text, "*?") {
			text += "/"
		}
		scope, err := glob.Parse(text)
		return slices.ContainsFunc(entries, func(entry string) bool { return err != nil || matches(scope, entry) })
	})
}
