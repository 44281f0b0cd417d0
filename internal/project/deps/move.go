package deps

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// mover turns paths in the owner's checkout, and in their installed folders, into those in one worktree.
type mover struct {
	worktree string
	root     string
	places   []place // the longest first, so that a folder goes before the one that holds it
	mention  *regexp.Regexp
}

type place struct{ from, to string }

func (in *Installed) mover(worktree string) *mover {
	m := &mover{worktree: worktree, root: in.root}
	add := func(from, to string) {
		m.places = append(m.places, place{from, to}, place{fileURL(from), fileURL(to)})
	}
	for _, f := range in.Folders {
		add(f.Source, filepath.Join(worktree, f.Path))
	}
	for _, root := range in.spellings {
		add(root, worktree)
		for _, f := range in.Folders {
			add(filepath.Join(root, f.Path), filepath.Join(worktree, f.Path))
		}
	}
	slices.SortStableFunc(m.places, func(a, b place) int { return cmp.Compare(len(b.from), len(a.from)) })
	var names []string
	for _, p := range m.places {
		names = append(names, regexp.QuoteMeta(p.from))
	}
	// The first group rules out the end of a longer path, and the last takes the rest of this one.
	m.mention = regexp.MustCompile(`(^|[^\w./-])(` + strings.Join(names, "|") + `)([\w.@+/-]*)`)
	return m
}

// path returns where the worktree has what the owner has at name, and whether that is another place.
func (m *mover) path(name string) (string, bool) {
	for _, p := range m.places {
		if within(name, p.from) && !m.isTool(p, name) {
			return p.to + name[len(p.from):], true
		}
	}
	return name, false
}

// isTool reports whether name is in a folder that only the checkout has, and that is conda's or hidden, as .direnv is.
// Such a folder holds programs that were downloaded, and not the project's code.
func (m *mover) isTool(p place, name string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(name[len(p.from):], "/"), "/")
	tools := strings.HasPrefix(first, ".") || exists(filepath.Join(m.root, first, "conda-meta"))
	return p.to == m.worktree && tools && !exists(filepath.Join(m.worktree, first))
}

// text moves each path in the content of a file.
func (m *mover) text(content string) string {
	return m.mention.ReplaceAllStringFunc(content, func(match string) string {
		parts := m.mention.FindStringSubmatch(match)
		moved, _ := m.path(parts[2] + parts[3])
		return parts[1] + moved
	})
}

// link returns the target for the worktree's copy of the owner's link at name, which leads to target.
func (m *mover) link(name, target string) string {
	if filepath.IsAbs(target) {
		moved, _ := m.path(target)
		return moved
	}
	// A relative link stays as it is, unless it would lead elsewhere from the worktree.
	absolute := filepath.Join(filepath.Dir(name), target)
	moved, _ := m.path(absolute)
	if copied, _ := m.path(name); filepath.Join(filepath.Dir(copied), target) == moved {
		return target
	}
	return moved
}

// LinkTarget returns the target for a worktree's copy of the link with this name in the checkout.
func (in *Installed) LinkTarget(name, target, worktree string) string {
	return in.mover(worktree).link(filepath.Join(in.root, name), target)
}

// startable mends a Python script whose first line names an interpreter that the kernel
// cannot start, because the worktree's path is long or has a space. sh starts it then.
func startable(script, worktree string) string {
	const longest = 127
	first, rest, _ := strings.Cut(script, "\n")
	inside, ours := strings.CutPrefix(first, "#!"+worktree)
	if !ours || len(first) <= longest && !strings.ContainsAny(worktree, " \t") {
		return script
	}
	program, options, _ := strings.Cut(inside, " ")
	quoted := strings.NewReplacer(`"`, `\"`, `$`, `\$`, "`", "\\`").Replace(worktree + program)
	// To Python the second line is a string, and to sh a command.
	return "#!/bin/sh\n'''exec' \"" + quoted + "\" " + options + " \"$0\" \"$@\" #'''\n" + rest
}
