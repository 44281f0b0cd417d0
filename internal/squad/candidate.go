package squad

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"agent-team/internal/glob"
)

// What each kind of evidence adds to a score.
const (
	perWord      = 3
	perMarker    = 2
	forExtension = 2
)

// candidate is a squad of the library, with the evidence for it.
type candidate struct {
	Squad
	pin     pin
	words   []string // its keywords that the task has
	markers []string // a file for each of match.files that the project has
	claims  []claim
	alone   bool // the project has no source of another kind, so its files cannot refute it
}

// claim is one glob of a candidate.
type claim struct {
	text    string
	pattern glob.Pattern
	files   []string
	typical bool // one of the files has an extension of the squad's, or it lists none
}

// phrase is text as lower-case words, each with a space on both sides.
func phrase(text string) string {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#' }
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), apart), " ") + " "
}

func newCandidate(sq Squad, p pin, task string) *candidate {
	c := &candidate{Squad: sq, pin: p}
	for _, keyword := range slices.Concat(sq.Match.Keywords, []string{sq.ID}) {
		word := strings.TrimSpace(phrase(keyword))
		said := strings.Contains(task, " "+word+" ") || strings.Contains(task, " "+word+"s ")
		// The id selects a squad too, but is no more evidence where keywords already did.
		counts := len(c.words) == 0 || slices.Contains(sq.Match.Keywords, keyword)
		if said && counts && word != "" && !slices.Contains(c.words, word) {
			c.words = append(c.words, word)
		}
	}
	return c
}

// inspect takes the project's files, and a source file of each kind among them.
func (c *candidate) inspect(tree glob.Tree, sources []string) {
	c.alone = !slices.ContainsFunc(sources, func(file string) bool { return len(c.Match.Extensions) == 0 || !c.typical(file) })
	for _, text := range c.Owns {
		p, _ := glob.Parse(text) // the roster has checked it
		c.claims = append(c.claims, c.claim(text, tree.Filter(p)))
	}
	for _, text := range c.Match.Files {
		if marker := c.marker(text, tree); marker != "" {
			c.markers = append(c.markers, marker)
		}
	}
}

func (c *candidate) claim(text string, files []string) claim {
	p, _ := glob.Parse(text)
	return claim{text, p, files, slices.ContainsFunc(files, c.typical)}
}

func (c *candidate) typical(file string) bool {
	has := strings.TrimPrefix(path.Ext(file), ".")
	return len(c.Match.Extensions) == 0 || slices.ContainsFunc(c.Match.Extensions, func(extension string) bool {
		return strings.EqualFold(has, strings.TrimLeft(extension, "*."))
	})
}

// marker finds a file that an entry of match.files names. A bare name counts at
// the root and among the squad's own files: another squad's package.json says nothing of this one.
func (c *candidate) marker(text string, tree glob.Tree) string {
	p, _ := glob.Parse(text)
	if files := tree.Filter(p); len(files) > 0 {
		return files[0]
	}
	for _, claim := range c.claims {
		if i := slices.IndexFunc(claim.files, func(file string) bool { return p.Match(path.Base(file)) }); i >= 0 {
			return claim.files[i]
		}
	}
	return ""
}

func (c *candidate) score() int {
	score := perWord*len(c.words) + perMarker*len(c.markers) + c.Match.Priority
	if c.hasExtension() {
		score += forExtension
	}
	return score
}

func (c *candidate) hasExtension() bool {
	return len(c.Match.Extensions) > 0 && slices.ContainsFunc(c.claims, func(k claim) bool { return k.typical })
}

// unfit says why the files under these claims do not suit the squad, or "" when they do.
func (c *candidate) unfit(claims []claim) string {
	switch {
	case c.pin.by != "", c.alone, slices.ContainsFunc(claims, func(k claim) bool { return k.typical }):
		return ""
	case !slices.ContainsFunc(claims, func(k claim) bool { return len(k.files) > 0 }):
		return "its globs match no file"
	case slices.ContainsFunc(claims, func(k claim) bool { return slices.ContainsFunc(k.files, isSource) }):
		return "none of the files that it would own ends in " + strings.Join(c.Match.Extensions, ", ")
	}
	return ""
}

// sourceExtensions are those of programs, as against manifests, documents and scripts, which any project may have.
var sourceExtensions = strings.Fields(`.go .py .js .jsx .mjs .cjs .ts .tsx .vue .svelte .rs .java .kt .scala .clj .rb .php
	.c .cc .cpp .h .hpp .cs .fs .swift .m .dart .ex .erl .hs .ml .lua .pl .r .jl .zig .nim .elm`)

func isSource(file string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(path.Ext(file)))
}

// sourceKinds returns one source file for each extension.
func sourceKinds(files []string) (kinds []string) {
	seen := map[string]bool{}
	for _, file := range files {
		if extension := path.Ext(file); !seen[extension] {
			seen[extension] = true
			if isSource(file) {
				kinds = append(kinds, file)
			}
		}
	}
	return kinds
}

func (c *candidate) evidence() string {
	var facts []string
	if c.pin.by != "" {
		facts = append(facts, c.pin.by)
	}
	if len(c.words) > 0 {
		facts = append(facts, `the task says "`+strings.Join(c.words, `", "`)+`"`)
	}
	if len(c.markers) > 0 {
		facts = append(facts, "found "+strings.Join(c.markers, ", "))
	}
	if c.hasExtension() {
		k := c.claims[slices.IndexFunc(c.claims, func(k claim) bool { return k.typical })]
		extension := path.Ext(k.files[slices.IndexFunc(k.files, c.typical)])
		facts = append(facts, fmt.Sprintf("%s files in %s", extension, k.text))
	}
	if c.Match.Priority > 0 {
		facts = append(facts, fmt.Sprintf("priority %d", c.Match.Priority))
	}
	if c.pin.by != "" {
		return c.ID + ": " + strings.Join(facts, "; ")
	}
	return fmt.Sprintf("%s: %s (score %d)", c.ID, strings.Join(facts, "; "), c.score())
}
