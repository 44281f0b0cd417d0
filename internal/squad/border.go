package squad

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/glob"
	"agent-team/internal/plan"
)

// borders are the squads' globs, parsed once.
type borders []border

type border struct {
	id   string
	owns []glob.Pattern
}

func bordersOf(squads []Squad) borders {
	var all borders
	for _, sq := range squads {
		b := border{id: sq.ID}
		for _, text := range sq.Owns {
			p, _ := glob.Parse(text) // a malformed glob owns nothing
			b.owns = append(b.owns, p)
		}
		all = append(all, b)
	}
	return all
}

func (b border) holds(file string) bool {
	return slices.ContainsFunc(b.owns, func(p glob.Pattern) bool { return p.Match(file) })
}

func (all borders) owner(file string) string {
	file = path.Clean(file)
	if path.IsAbs(file) || strings.HasPrefix(file, "../") {
		return ""
	}
	if i := slices.IndexFunc(all, func(b border) bool { return b.holds(file) }); i >= 0 {
		return all[i].id
	}
	return ""
}

// ownership says which squads own a subtask's files.
type ownership struct {
	squads  []string            // in the order of the borders
	files   map[string][]string // each squad's share of them
	unowned string              // the first entry that reaches beyond every squad, if any does
}

func (all borders) ownershipOf(s plan.Subtask, files []string) ownership {
	g := ownership{files: map[string][]string{}}
	for _, entry := range s.Files {
		owners, whole := all.place(entry, files)
		if !whole && g.unowned == "" {
			g.unowned = entry
		}
		for _, id := range owners {
			share := []string{entry}
			if len(owners) > 1 {
				share = all.share(id, entry, files)
			}
			g.files[id] = append(g.files[id], share...)
		}
	}
	for _, b := range all {
		if _, named := g.files[b.id]; named {
			g.squads = append(g.squads, b.id)
		}
	}
	return g
}

// place finds the owners of a path, folder or glob, and whether they own all of it.
// Where the globs alone cannot tell, the files that exist do.
func (all borders) place(entry string, files []string) (owners []string, whole bool) {
	pattern := strings.ContainsAny(entry, "*?{") || strings.HasSuffix(entry, "/")
	if id := all.owner(entry); id != "" && !pattern {
		return []string{id}, true
	}
	p, err := glob.Parse(entry)
	if err != nil {
		return nil, false
	}
	if i := slices.IndexFunc(all, func(b border) bool { return p.Within(b.owns) }); i >= 0 {
		return []string{all[i].id}, true
	}
	present := p.Filter(files)
	var reached []glob.Pattern
	for _, b := range all {
		mayHold := pattern && (len(present) == 0 && slices.ContainsFunc(b.owns, p.Overlaps) || b.inside(p))
		if mayHold || slices.ContainsFunc(present, b.holds) {
			owners, reached = append(owners, b.id), append(reached, b.owns...)
		}
	}
	stray := slices.ContainsFunc(present, func(file string) bool { return !border{owns: reached}.holds(file) })
	return owners, p.Within(reached) || len(present) > 0 && !stray
}

// inside reports whether p takes in the whole of one of the squad's globs.
func (b border) inside(p glob.Pattern) bool {
	return slices.ContainsFunc(b.owns, func(own glob.Pattern) bool { return own.Within([]glob.Pattern{p}) })
}

// share is one squad's part of a glob that spans several, as far as the files that exist show it.
func (all borders) share(id, entry string, files []string) []string {
	p, _ := glob.Parse(entry) // place has read it
	var own border
	var others []glob.Pattern
	for _, b := range all {
		if b.id == id {
			own = b
		} else {
			others = append(others, b.owns...)
		}
	}
	return p.Without(others, slices.DeleteFunc(p.Filter(files), func(file string) bool { return !own.holds(file) }))
}
