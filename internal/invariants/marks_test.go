package invariants

import (
	"maps"
	"regexp"
)

const (
	secretMark = "mark.secret"
	outputMark = "mark.output"
)

var markPattern = regexp.MustCompile(`mark\.\w+`)

type marks map[string]bool

func marksIn(texts ...string) marks {
	found := marks{}
	for _, text := range texts {
		for _, mark := range markPattern.FindAllString(text, -1) {
			found[mark] = true
		}
	}
	return found
}

func (f files) marks() marks {
	var texts []string
	for _, text := range f {
		texts = append(texts, text)
	}
	return marksIn(texts...)
}

// marksAt are those in the files of a commit.
func (w *world) marksAt(ref string) marks {
	return marksIn(w.execute(w.project, "git", "grep", "-h", "mark", ref, "--").stdout)
}

// holds reports whether every one of the wanted marks is there.
func (have marks) holds(wanted marks) bool {
	for mark := range wanted {
		if !have[mark] {
			return false
		}
	}
	return true
}

// writtenIn keeps the marks that were written in the run's worktrees.
func (m *model) writtenIn(r *run, all marks) marks {
	own := maps.Clone(all)
	maps.DeleteFunc(own, func(mark string, _ bool) bool { return m.written[mark].run != r.id })
	return own
}
