package git

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// class is what a sieve takes a path for. Only work enters a snapshot.
type class int

const (
	work      class = iota
	doubtful        // probably an agent hook's state, so it is left out and named
	routine         // left out without a word
	rewritten       // routine, and a change to it is left out also where it is tracked
)

// sieve tells work from litter in one folder of files. It remembers the folders that it has looked at.
type sieve struct {
	root    string
	tracked pathSet // only ever turns litter into work, so it need not be read until there is litter
	folders map[string]toolRule
	alike   map[string]bool // what tracksLike found, by folder and extension
}

func newSieve(root string, tracked pathSet) sieve {
	return sieve{root: root, tracked: tracked, folders: map[string]toolRule{}, alike: map[string]bool{}}
}

func (s sieve) isLitter(name string) bool    { return s.classify(name) != work }
func (s sieve) isRoutine(name string) bool   { return s.classify(name) >= routine }
func (s sieve) isRewritten(name string) bool { return s.classify(name) == rewritten }

// classify sorts an untracked file or folder. The outermost folder that a rule knows decides for all that it holds.
func (s sieve) classify(name string) class {
	name, folder := strings.CutSuffix(name, "/")
	if s.tracked.members[name] {
		return work
	}
	for dir := range parents(name) {
		rule := s.folderRule(dir)
		switch {
		case rule.origin == cached:
			return rewritten
		case rule.origin == produced && !s.tracked.above[dir]:
			return routine
		case rule.origin == produced || holdsFixtures(dir):
			return s.classifyIntended(name)
		}
	}
	file := filepath.Join(s.root, name)
	folder = folder || exists(file) && !isRegular(file) // a link may stand for a folder
	rule := toolRuleFor(file, folder)
	switch {
	case rule.origin == cached:
		return rewritten
	case rule.origin != produced:
		return s.classifyForAgents(name, folder)
	case s.tracked.above[name] || !folder && s.tracksLike(name):
		return work
	}
	return routine
}

func (s sieve) folderRule(dir string) toolRule {
	rule, known := s.folders[dir]
	if !known {
		rule = toolRuleFor(filepath.Join(s.root, dir), true)
		s.folders[dir] = rule
	}
	return rule
}

// classifyIntended sorts a file where the project keeps tools' files on purpose.
// A test that imports a module from there still leaves bytecode beside it.
func (s sieve) classifyIntended(name string) class {
	if compiledFromSource(filepath.Join(s.root, name)) {
		return rewritten
	}
	return work
}

// tracksLike reports whether a tracked file lies beside name and has its extension.
func (s sieve) tracksLike(name string) bool {
	dir, extension := path.Dir(name), path.Ext(name)
	key := dir + "/" + extension
	found, known := s.alike[key]
	if !known {
		for other := range s.tracked.members {
			found = found || path.Ext(other) == extension && path.Dir(other) == dir
		}
		s.alike[key] = found
	}
	return found
}

// classifyForAgents sorts a path that no tool's rule knows. Outside an agent's folder it is work.
func (s sieve) classifyForAgents(name string, folder bool) class {
	parts := strings.Split(name, "/")
	at := slices.IndexFunc(parts[:len(parts)-1], func(part string) bool { return slices.Contains(agentFolders, part) })
	if at < 0 {
		return work
	}
	inside := parts[at+1:]
	switch entry := inside[0]; {
	case !folder && isAgentLog(inside):
		return rewritten
	case matchesAny(agentState, entry):
		return routine
	case matchesAny(agentWork, entry) || s.tracked.above[path.Join(parts[:at+2]...)]:
		return work
	}
	return doubtful
}

// litterIn returns the largest pieces of names that are litter.
func (s sieve) litterIn(names []string) ([]string, error) {
	var litter []string
	for _, name := range names {
		if s.isLitter(name) {
			litter = append(litter, name)
			continue
		}
		if !isDir(filepath.Join(s.root, name)) || path.Base(name) == ".git" {
			continue
		}
		inside, err := children(s.root, name)
		if err == nil {
			inside, err = s.litterIn(inside)
		}
		if err != nil {
			return nil, err
		}
		litter = append(litter, inside...)
	}
	return litter, nil
}
