// Package lazy compiles a regular expression when it is first used.
//
// The program starts again as the supervisor of each agent and gate, and every start pays for all that is
// compiled in a package's variables.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern has those methods of regexp.Regexp that the program calls, and they mean the same.
type Pattern struct{ compiled func() *regexp.Regexp }

var declared []*Pattern

// Regexp stands for regexp.MustCompile in the declaration of a package's variable. It is for nothing else.
func Regexp(expr string) *Pattern {
	p := &Pattern{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })}
	declared = append(declared, p)
	return p
}

// CompileAll panics if a pattern is invalid. A test calls it, so that no user is the first to find out.
func CompileAll() {
	for _, p := range declared {
		p.compiled()
	}
}

func (p *Pattern) MatchString(s string) bool { return p.compiled().MatchString(s) }

func (p *Pattern) FindString(s string) string { return p.compiled().FindString(s) }

func (p *Pattern) FindStringIndex(s string) []int { return p.compiled().FindStringIndex(s) }

func (p *Pattern) FindStringSubmatch(s string) []string { return p.compiled().FindStringSubmatch(s) }

func (p *Pattern) FindAllString(s string, n int) []string { return p.compiled().FindAllString(s, n) }

func (p *Pattern) FindAllStringSubmatch(s string, n int) [][]string {
	return p.compiled().FindAllStringSubmatch(s, n)
}

func (p *Pattern) FindAllSubmatch(b []byte, n int) [][][]byte {
	return p.compiled().FindAllSubmatch(b, n)
}

func (p *Pattern) ReplaceAllString(s, with string) string {
	return p.compiled().ReplaceAllString(s, with)
}

func (p *Pattern) ReplaceAllStringFunc(s string, with func(string) string) string {
	return p.compiled().ReplaceAllStringFunc(s, with)
}

func (p *Pattern) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return p.compiled().FindAllStringSubmatchIndex(s, n)
}

func (p *Pattern) Match(b []byte) bool { return p.compiled().Match(b) }
