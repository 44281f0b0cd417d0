package glob

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

func parse(t rapid.TB, text string) Pattern {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return p
}

func TestMatch(t *testing.T) {
	tests := []struct{ pattern, yes, no string }{
		{"api/**", "api/a api/b/c.go", "apis/a x/api/a"},
		{"./api", "api api/b/c.go", "api.go"},
		{"v1.2/", "v1.2/a", "v1.20/a"},
		{"go.mod", "go.mod", "api/go.mod go.mod/a"},
		{"*.go", "a.go", "api/a.go a.go/b"},
		{"**/*_test.go", "a_test.go a/b/c_test.go", "a/b.go"},
		{"{web,src/{a,b}}/*.[jt]s", "web/x.js src/b/x.ts", "src/c/x.ts web/x.cs"},
		{"app/[id]/**", "app/[id]/page.tsx", "app/id/page.tsx"},
		{"app/(shop)/[...slug]", "app/(shop)/[...slug]/page.tsx", "app/shop/[...slug]/page.tsx"},
		{"**/[[...all]]/*", "app/[[...all]]/page.tsx", "app/[all]/page.tsx"},
		{"pages/[id].*", "pages/[id].tsx pages/i.tsx", "pages/[no].tsx"},
		{`app/\[id\]/**`, "app/[id]/page.tsx", "app/i/page.tsx"},
		{`{a\,b,\{c\}}/**`, "a,b/x {c}/x", "a/x c/x"},
		{"src/[^/]*[_-].go", "src/a_.go src/a-.go", "src/a/b_.go"},
		{"**/a/**/b/**/c/**/d", "a/b/c/d x/a/a/b/x/c/d/d", "a/b/d/c"},
		{"[!a]?", "bc", "ab b"},
	}
	for _, tt := range tests {
		got := parse(t, tt.pattern).Filter(strings.Fields(tt.yes + " " + tt.no))
		if !slices.Equal(got, strings.Fields(tt.yes)) {
			t.Errorf("%s matches %v, want %s", tt.pattern, got, tt.yes)
		}
	}
}

func TestMalformed(t *testing.T) {
	for _, text := range []string{"", "/etc", "a/../../b", "a{", "a}", "[a", `a\`, "!a", strings.Repeat("{a,b}", 30)} {
		if _, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) succeeded", text)
		}
	}
}

func TestWithout(t *testing.T) {
	files := strings.Fields("src/main.go src/api/a.go src/api/db/b.go src/ui/x.tsx src/ui/gen.go app/[id]/a.ts app/ui/b.ts")
	for _, tt := range []struct{ pattern, other, want string }{
		{"src/**", "src/ui/**", "src/api/** src/main.go"},
		{"**/*.go", "src/ui/**", "src/*.go src/api/**/*.go"},
		{"src/ui/**", "**/*.go", "src/ui/**/*.tsx"},
		{"{api,web}/new.js", "api/**", "web/new.js"},
		{"src/ui/**", "src/**", ""},
		{"app/**", "app/ui/**", `app/\[id\]/**`},
	} {
		if got := strings.Join(parse(t, tt.pattern).Without([]Pattern{parse(t, tt.other)}, files), " "); got != tt.want {
			t.Errorf("%s without %s = %q, want %q", tt.pattern, tt.other, got, tt.want)
		}
	}
}

// The alphabet is so small that every path up to three names deep can be tried against each pair.
func TestComparisonsHoldForEveryPath(t *testing.T) {
	names := []string{"a", "b", "ab", "ba", "a.x", "b.x", "ab.y", "[ab]"}
	paths := slices.Clone(names)
	for i := 0; strings.Count(paths[i], "/") < 2; i++ {
		for _, name := range names {
			paths = append(paths, paths[i]+"/"+name)
		}
	}
	wildcards := strings.Fields(`** ** * ? a* *a *b* *.x a*.y ?.x [ab] [!a]* {a,b/a} *.{x,y} a** [a-b]b
		\[ab\] \[* [ab]* \a \* []a] [a-] [{a] {a,{b,ab}}`)
	name := rapid.SampledFrom(slices.Concat(names, wildcards))
	text := rapid.Map(rapid.SliceOfN(name, 1, 3), func(names []string) string { return strings.Join(names, "/") })
	rapid.Check(t, func(t *rapid.T) {
		source := text.Draw(t, "p")
		p, q := parse(t, source), parse(t, text.Draw(t, "q"))
		for _, file := range paths {
			// Stored scopes were written for doublestar, in which a negated set can also match a slash.
			if doublestar.MatchUnvalidated(source, file) && !strings.Contains(source, "[!") && !p.Match(file) {
				t.Fatalf("doublestar matches %s, and the pattern does not", file)
			}
		}
		mine := p.Filter(paths)
		if quick := NewTree(paths).Filter(p); !slices.Equal(quick, mine) {
			t.Fatalf("a tree finds %v of %v", quick, mine)
		}
		shared := q.Filter(mine)
		if len(shared) > 0 && (!p.Overlaps(q) || !q.Overlaps(p)) {
			t.Fatalf("called disjoint, but both match %s", shared[0])
		}
		if p.Within([]Pattern{q}) && len(shared) < len(mine) {
			t.Fatalf("called within, but only %v of %v match", shared, mine)
		}
		for _, part := range p.Without([]Pattern{q}, paths[:20]) {
			if clash := q.Filter(parse(t, part).Filter(paths)); len(clash) > 0 {
				t.Fatalf("the part %s still matches %s", part, clash[0])
			}
		}
	})
}
