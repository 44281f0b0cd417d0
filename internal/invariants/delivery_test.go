package invariants

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// delivery is a tree that the product has handed to the person.
type delivery struct {
	way    way
	branch string // that it is on, or that was checked out
	commit string // empty for the files
	parent string // where the branch was before, or ""
	files  files
	base   files // what the person had there without it
}

type way string

const (
	toFiles  way = "the files"
	toCommit way = "a commit"
	toBranch way = "a branch"
	toRemote way = "a push"
)

// deliveries are read from what the action has changed, and not from what the product says that it did.
func (m *model) deliveries(c change) []delivery {
	if c.action.own || c.command.name == "undo" {
		return nil
	}
	var all []delivery
	before, after := c.gitBefore, c.gitAfter
	if written := c.after.asWritten(c.before); !maps.Equal(written, c.before.asWritten(c.before)) {
		all = append(all, delivery{way: toFiles, branch: after.branch, files: written, base: c.before})
	}
	add := func(w way, branch, commit, parent string) {
		base := c.run.homes[0].commit
		if parent != "" {
			base = parent
		}
		all = append(all, delivery{w, branch, commit, parent, m.filesAt(commit), m.filesAt(base)})
	}
	for _, name := range slices.Sorted(maps.Keys(after.branches)) {
		switch tip, earlier := after.branches[name], before.branches[name]; {
		case tip == earlier:
		case name == after.branch:
			add(toCommit, name, tip, earlier)
		case !c.is.live() && c.is.Status != "stopped": // Otherwise the branch may be made and still lack its commit.
			add(toBranch, name, tip, earlier)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after.pushed)) {
		if after.pushed[name] != before.pushed[name] {
			add(toRemote, name, strings.TrimSpace(after.pushed[name]), before.branches[name])
		}
	}
	return all
}

var (
	ignoredFile = regexp.MustCompile(`\.local$|^(dist|node_modules)/`)
	hooksLine   = regexp.MustCompile(`hooked \w+\n$`) // see testdata/hook.sh
)

// asWritten returns the checkout without its ignored files, and without what a hook has added since before.
func (f files) asWritten(before files) files {
	kept := files{}
	for name, text := range f {
		if ignoredFile.MatchString(name) {
			continue
		}
		if text != before[name] {
			text = hooksLine.ReplaceAllString(text, "")
		}
		kept[name] = text
	}
	return kept
}

// have reports whether one of the files is of that quality.
func (f files) have(quality string) bool {
	for name, text := range f {
		if path.Ext(name) == ".txt" && strings.HasSuffix(text, " "+quality+"\n") {
			return true
		}
	}
	return false
}
