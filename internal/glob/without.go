package glob

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// maxParts is the longest list that is still worth reading as a boundary.
const maxParts = 40

// Without returns patterns for the part of p that none of others can match, cut
// along the folders and extensions of files: "src/**" without "src/ui/**" might be
// "src/api/**" and "src/main.go". It returns none when that would take too many.
func (p Pattern) Without(others []Pattern, files []string) []string {
	c := cutter{others: others}
	for _, f := range p.forms {
		if !c.keep(f.names) {
			c.cut(nil, f.names, Pattern{[]form{f}}.Filter(files))
		}
	}
	if c.full() {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(c.parts)))
}

type cutter struct {
	others []Pattern
	parts  []string
	steps  int
}

func (c *cutter) full() bool { return len(c.parts) > maxParts || c.steps > 20*maxParts }

// keep takes a part if it overlaps none of the others.
// It judges the part as text, in which a plain name may be a whole folder.
func (c *cutter) keep(names []string) bool {
	text := path.Join(names...)
	part, err := Parse(text)
	if err != nil || slices.ContainsFunc(c.others, part.Overlaps) {
		return false
	}
	c.parts = append(c.parts, text)
	return true
}

// keepKinds takes from a folder each extension that the others leave alone, and returns the files that remain.
func (c *cutter) keepKinds(dir, files []string) []string {
	kept := map[string]bool{"": false}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		extension := path.Ext(file)
		if _, tried := kept[extension]; !tried {
			kept[extension] = !wild(extension) && c.keep(slices.Concat(dir, []string{deep, "*" + extension}))
		}
		return kept[extension]
	})
}

// cut keeps what it can of the pattern rest inside the folder dir, to which files are relative.
func (c *cutter) cut(dir, rest, files []string) {
	names := slices.Concat(dir, rest)
	c.steps++
	if c.full() || len(files) == 0 || within(names, c.others) || c.keep(names) || len(rest) == 0 {
		return
	}
	if slices.Equal(rest, []string{deep}) {
		files = c.keepKinds(dir, files)
	}
	next := rest[1:]
	if rest[0] == deep {
		here := next
		if len(here) == 0 {
			here = []string{"*"}
		}
		c.cut(dir, here, Pattern{[]form{{names: here}}}.Filter(files))
		next = rest
	}
	inside := map[string][]string{}
	for _, file := range files {
		if name, below, nested := strings.Cut(file, "/"); nested || len(next) == 0 {
			inside[name] = append(inside[name], below)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inside)) {
		c.cut(slices.Concat(dir, []string{Escape(name)}), next, inside[name])
	}
}
