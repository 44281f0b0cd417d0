package roster

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestPaths(t *testing.T) {
	for _, tt := range []struct {
		glob, other string
		match, may  bool
	}{
		{"web/**", "web/src/a.js", true, true},
		{"web/**", "website/a.js", false, false},
		{"web", "web/a.js", true, true},
		{"./web/", "web/a.js", true, true},
		{"go.mod", "go.mod", true, true},
		{"*.go", "cmd/a.go", false, false},
		{"**/*.{ts,tsx}", "a/b.tsx", true, true},
		{"**/*.go", "README.md", false, false},
		{"**/*.go", "docs/**", false, true},
		{"**/*.go", "**/*.md", false, false},
		{"web/src/**", "web", false, true},
		{"web/**", "**/*.js", false, true},
		{"web/**", "api/**", false, false},
		{"web/**", ".", false, true},
		{"{a/b,c}/**", "a/*", false, true},
		{"app/[id]/**", "app/[id]/page.tsx", true, true},
		{"app/[lang]/**", "app/[id]/page.tsx", false, true},
		{`app/\[id\]/**`, "app/[id]/page.tsx", true, true},
		{"app/(shop)/[...slug]", "app/(shop)/[...slug]/page.tsx", true, true},
		{"v1.2", "v1.2/a.js", true, true},
		{"a/[b", "c", true, true},
		{Below("!{a}"), "!{a}/a.js", true, true},
		{Below("app/[id]"), "app/i/a.js", false, false},
		{Below("app/[id]"), "app/[id]/a.js", true, true},
	} {
		equal(t, tt.glob+" matches "+tt.other, Paths{tt.glob}.Match([]string{tt.other}), tt.match)
		equal(t, tt.glob+" may match "+tt.other, Paths{tt.glob}.MayMatch([]string{tt.other}), tt.may)
	}
}

func TestScopedCommandSurvivesTheJournal(t *testing.T) {
	r := mustLoad(t, `{"project": {"setup": {"run": "a && b", "paths": "web/**"}, "gates": {"subtask": ["c", {"run": "d"}]}}}`)
	want := Project{Setup: []Command{{Run: "a && b", Paths: Paths{"web/**"}}}, Gates: Gates{Subtask: []Command{{Run: "c"}, {Run: "d"}}}}
	equal(t, "project", r.Project, want)
	data, err := json.Marshal(r.Project)
	must(t, err)
	var got Project
	must(t, json.Unmarshal(data, &got))
	equal(t, "read back", got, want)
}

func TestFoldersOfWebFrameworksAreValidPaths(t *testing.T) {
	const paths = `["app/[id]/**", "app/\\[id\\]/**", "app/(shop)/[...slug]"]`
	r := mustLoad(t, `{"project": {"setup": {"run": "x", "paths": `+paths+`}}}`)
	equal(t, "paths", r.Project.Setup[0].Paths, Paths{"app/[id]/**", `app/\[id\]/**`, "app/(shop)/[...slug]"})
}

func TestCommandThatCouldNotWorkIsRefused(t *testing.T) {
	for command, want := range map[string]string{
		`{"paths": ["a"]}`:                 `needs some text in "run"`,
		`{"run": "x", "paths": []}`:        "at least one path",
		`{"run": "x", "paths": ["a/[b"]}`:  "is not a glob",
		`{"run": "x", "paths": ["/a/**"]}`: "not a relative path",
		`{"run": "x", "paths": ["!a/**"]}`: "cannot exclude",
		`["x"]`:                            `"run" and "paths"`,
	} {
		if _, err := loadText(t, `{"project": {"setup": [`+command+`]}}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}
