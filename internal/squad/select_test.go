package squad

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent-team/internal/fail"
	"agent-team/internal/home"
	"agent-team/internal/roster"
)

func load(t testing.TB, text string) *roster.Roster {
	t.Helper()
	dir := home.Dir(t.TempDir())
	if err := os.WriteFile(dir.Roster(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := roster.Sources{Home: dir}.Load()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func says(t *testing.T, lines []string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if all := strings.Join(lines, "\n"); !strings.Contains(all, want) {
			t.Errorf("%q is not in:\n%s", want, all)
		}
	}
}

func TestSelect(t *testing.T) {
	const (
		goReact  = "go.mod api/todo.go web/package.json web/src/App.tsx docs/a.md Dockerfile"
		flagship = "build a todo app: Go API serving a React frontend"
		both     = "add a todo API and a page for it"
	)
	tests := []struct{ name, roster, task, files, pins, want, said string }{
		{"two halves", ``, both, goReact, "", "backend-go frontend-react", `backend-go: the task says "api"; found go.mod; .go files in api/**`},
		{"the files tell the language", ``, both, "server/package.json server/app.js client/a.jsx", "", "backend-node frontend-react", "not backend-go: none of the files"},
		{"python beside vite", ``, both, "pyproject.toml src/shop/api.py src/components/A.tsx", "", "backend-python frontend-react", "which becomes src/components/**/*.tsx"},
		{"another language", ``, both, "api/main.rs web/a.js", "", "frontend-react", "only frontend-react is selected"},
		{"files alone", ``, "fix the typo", goReact, "", "", "no word of the task names a squad"},
		{"part of a word", ``, "rapid build", goReact, "", "", "no word"},
		{"globs that match nothing", ``, both, "README src/main.rs", "", "", "not frontend-react: its globs match no file"},
		{"only a README", ``, flagship, "README.md LICENSE .gitignore setup.sh", "", "backend-go frontend-react", ""},
		{"only manifests", ``, flagship, "README.md go.mod web/package.json", "", "backend-go frontend-react", "found go.mod"},
		{"one half begun", ``, flagship, "go.mod main.go web/package.json", "", "backend-go frontend-react", ""},
		{"placeholders", ``, "a Go API with a UI", "api/.gitkeep web/README.md", "", "backend-go frontend-react", ""},
		{"empty project", ``, "a Flask backend and a React frontend", ".team/team.json", "", "backend-python frontend-react", "not backend-go: backend-python answers to the same words"},
		{"pinned only", ``, "docs for docker", goReact, "", "", ""},
		{"a pin needs no evidence", ``, both, goReact, "infra", "infra backend-go frontend-react", "infra: pinned for this run"},
		{"a pin wins its paths", ``, both, "api/a.go web/a.js", "backend-node", "backend-node frontend-react", "not backend-go: its files go to backend-node"},
		{"the run's pin beats the project's", `"project": {"squads": "a"}, "squads": {"a": {"owns": "x"}, "b": {"owns": "x"}}`, "", "", "b", "b", "a is pinned by project.squads but left out"},
		{"a pin that is gone", `"project": {"squads": ["gone", "docs"]}`, "", goReact, "", "docs", `project.squads: no squad is called "gone"`},
		{"four at most", `"squads": {"a": {"owns": "a"}}`, both, goReact, "docs infra a", "docs infra a backend-go", "not frontend-react: a run has at most 4"},
		{"squads off", `"rules": {"squads": false}`, both, goReact, "docs", "", "pinning docs has no effect"},
		{"library off", `"rules": {"squad_library": false}`, both, goReact, "docs", "docs", ""},
		{"a contested path", `"squads": {"a": {"owns": ["a", "lib"], "match": {"keywords": "todo"}}, "b": {"owns": ["b", "lib"], "match": {"keywords": "todo", "priority": 1}}}`,
			"todos", "a/x b/x lib/x", "", "b a", "lib goes to b, whose claim is stronger than a's"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			sel, err := Select(load(t, "{"+tt.roster+"}"), tt.task, strings.Fields(tt.files), strings.Fields(tt.pins))
			same(t, "error", errors.Join(err, disjoint(sel.Squads)), nil)
			same(t, "squads", strings.Join(IDs(sel.Squads), " "), tt.want)
			same(t, "has a reason", sel.Reason != "", len(sel.Squads) < 2)
			says(t, slices.Concat(sel.Evidence, sel.Warnings, []string{sel.Reason}), tt.said)
		})
	}
}

func TestAnUnknownPinIsAWrongCall(t *testing.T) {
	_, err := Select(load(t, `{}`), "task", nil, []string{"doc"})
	if e, ok := errors.AsType[*fail.Error](err); !ok || e.Code != fail.WrongCall || !strings.Contains(e.Error(), "docs") {
		t.Errorf("got %v", err)
	}
}

func TestSquadsSurviveJSON(t *testing.T) {
	sel, _ := Select(load(t, `{"squads": {"docs": {"worker": "opus"}}}`), "", nil, []string{"docs", "infra"})
	data, err := json.Marshal(sel.Squads)
	var back []Squad
	same(t, "error", errors.Join(err, json.Unmarshal(data, &back)), nil)
	same(t, "squads", back, sel.Squads)
}

func TestOverlap(t *testing.T) {
	for pair, want := range map[string]bool{
		"api/** web/**": false, "api apis": false, "**/*.go **/*.ts": false, "*.go api/**": false, "go.mod **/*.ts": false,
		"src src/ui/*.ts": true, "**/*.go web/**": true, "a* *b": true, "[ web": true,
	} {
		a, b, _ := strings.Cut(pair, " ")
		same(t, pair, overlap(a, b), want)
	}
}

func TestNoPathHasTwoOwners(t *testing.T) {
	joined := func(words string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strings.Fields(words)), 1, 3), func(names []string) string { return strings.Join(names, "/") })
	}
	globs, paths := rapid.SliceOfN(joined("a b a.x ** * *.x b* {a,b}"), 1, 3), rapid.SliceOfN(joined("a b a.x b.x b.y"), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		r := &roster.Roster{Rules: roster.Rules{Squads: true, SquadLibrary: true}, Squads: map[string]roster.Squad{}}
		for _, id := range []string{"p", "q", "r"} {
			r.Squads[id] = roster.Squad{Owns: globs.Draw(t, id)}
		}
		files := paths.Draw(t, "files")
		sel, err := Select(r, "p q", files, []string{"r"})
		if err := errors.Join(err, disjoint(sel.Squads)); err != nil {
			t.Fatal(err)
		}
		for _, file := range slices.Concat(files, paths.Draw(t, "new files")) {
			for i := range sel.Squads {
				if id := Owner(sel.Squads[i:], file); id != "" && id != Owner(sel.Squads, file) {
					t.Fatalf("%s has two owners in %v", file, sel.Squads)
				}
			}
		}
	})
}

func BenchmarkSelect(b *testing.B) {
	shapes := []string{"api/p%d/f%d.go", "internal/p%d/f%d.go", "web/src/p%d/f%d.tsx", "src/p%d/f%d.py", "src/components/p%d/f%d.jsx", "server/p%d/f%d.js"}
	files := []string{"go.mod"}
	for i := range 100_000 {
		files = append(files, fmt.Sprintf(shapes[i%len(shapes)], i%40, i))
	}
	slices.Sort(files) // as git lists them
	r := load(b, `{}`)
	for b.Loop() {
		if sel, err := Select(r, "a Go API, a Python and a Node backend, and a React page", files, nil); err != nil || len(sel.Squads) != Max {
			b.Fatal(sel.Evidence, err)
		}
	}
}
