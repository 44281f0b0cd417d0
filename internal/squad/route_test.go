package squad

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

var (
	halves = []Squad{
		{"backend-go", roster.Squad{Owns: []string{"api/**", "go.mod"}, Acceptance: "true"}},
		{"frontend", roster.Squad{Owns: []string{"web/**"}}},
	}
	tree = strings.Fields("README.md api/main.go api/todo.go api/util.js go.mod web/src/client.js web/src/client.test.js web/util.js")
)

const todos = `"contract": [{"name": "GET /todos", "spec": "a list", "provider": "backend"}]`

// draft makes a plan from more of its JSON, and subtasks written as "ID|FILES|DEPENDENCIES|MORE JSON".
func draft(t *testing.T, more string, subtasks ...string) *plan.Plan {
	t.Helper()
	var list []string
	for _, text := range subtasks {
		part := strings.Split(text+"|||", "|")
		files, _ := json.Marshal(strings.Fields(part[1]))
		deps, _ := json.Marshal(strings.Fields(part[2]))
		list = append(list, fmt.Sprintf(`{"id": %q, "goal": "g", "acceptance": "own", "files": %s, "depends_on": %s, %s}`, part[0], files, deps, part[3]))
	}
	p, err := plan.Parse(`{"subtasks": [`+strings.Join(list, ",")+`], `+more+`}`, 0)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// route also checks what every routing promises.
func route(t *testing.T, p *plan.Plan, squads []Squad) Routing {
	t.Helper()
	before, _ := json.Marshal(p)
	r, err := Route(p, squads, tree)
	if err != nil {
		t.Fatal(err)
	}
	after, _ := json.Marshal(p)
	same(t, "the original", string(after), string(before))
	routed, _ := json.Marshal(r.Plan)
	reread, err := plan.Parse(string(routed), 0)
	if err != nil {
		t.Fatalf("the routed plan is invalid: %v", err)
	}
	again, err := Route(reread, squads, tree)
	same(t, "error of a second routing", err, nil)
	twice, _ := json.Marshal(again.Plan)
	same(t, "the plan routed twice", string(twice), string(routed))
	return r
}

func outline(p *plan.Plan) string {
	var parts []string
	for _, s := range p.Subtasks {
		parts = append(parts, strings.TrimSuffix(s.ID+"@"+cmp.Or(s.Squad, "-")+"<"+strings.Join(s.DependsOn, ","), "<"))
	}
	return strings.Join(parts, " ")
}

func TestRoute(t *testing.T) {
	const api, ui = "api|api/todo.go", "ui|web/new.js|api"
	tests := []struct {
		name, more string
		subtasks   []string
		want, said string
	}{
		{"the contract answers", todos, []string{api, ui}, "api@backend-go ui@frontend", "dropped the dependency of ui on api"},
		{"no contract", "", []string{api, ui}, "api@backend-go ui@frontend<api", "ui (frontend) waits for api (backend-go)"},
		{"the provider waits", todos, []string{"ui|web", "api|api/*.go|ui"}, "ui@frontend api@backend-go<ui", "inferred frontend"},
		{"a question", todos, []string{api, `q|api/todo.go||"kind": "question"`, "ui|web/|q"}, "api@backend-go q@- ui@frontend<q", "frontend has no acceptance"},
		{"what came through a dropped one", todos, []string{"base|README.md", "api|api|base", ui, "last|Makefile|ui"},
			"base@- api@backend-go<base ui@frontend<base last@-<ui,api", "base stays whole: no squad owns README.md"},
		{"all pieces", todos, []string{"t1|api/a.go web/a.js", "t2|web/b.js|t1"},
			"t1-backend-go@backend-go t1-frontend@frontend t2@frontend<t1-backend-go,t1-frontend", "t1 spans squads"},
		{"a glob that spans", todos, []string{"t1|**/*.js"}, "t1-backend-go@backend-go t1-frontend@frontend", NoIntegration},
		{"a glob that reaches beyond", todos, []string{api, ui, "all|**"}, "api@backend-go ui@frontend all@-", "no squad owns **"},
		{"a test across the seam", todos, []string{api, ui, "t|api/a_test.go web/a.test.js|api"}, "api@backend-go ui@frontend t@-<api", "tests across the seam"},
		{"such a test in one lane", todos, []string{api, ui, "t|web/e2e/a.js|api"}, "api@backend-go ui@frontend t@-<api", ""},
		{"files beat a named squad", todos, []string{`a|api/a.go||"squad": "frontend"`, `b|||"squad": "Frontend"`}, "a@backend-go b@frontend", "a goes to backend-go"},
		{"one squad", todos, []string{api, "b|README.md|api"}, "api@backend-go b@-<api", "one stream: only backend-go"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r := route(t, draft(t, tt.more, tt.subtasks...), halves)
			same(t, "subtasks", outline(r.Plan), tt.want)
			says(t, slices.Concat(r.Notes, r.Warnings), tt.said)
		})
	}
}

func TestAPieceHasOnlyItsOwnSide(t *testing.T) {
	p := draft(t, todos+`, "integration_test": "cd / # away"`, `t1|api/a.go web/a.js go.mod||"test": "test -f route.go"`)
	r := route(t, p, halves)
	back, front := r.Plan.Subtasks[0], r.Plan.Subtasks[1]
	same(t, "files", [][]string{back.Files, front.Files}, [][]string{{"api/a.go", "go.mod"}, {"web/a.js"}})
	same(t, "tests", back.Test+front.Test, "")
	says(t, front.Acceptance[:1], "own (judge only the frontend side")
	says(t, back.Acceptance[1:], "matches it exactly: a list")
	says(t, front.Acceptance[1:], "whether or not it exists yet: a list")
	same(t, r.Plan.IntegrationTest, exec.Command("sh", "-c", r.Plan.IntegrationTest).Run(), nil)
	says(t, []string{r.Plan.IntegrationTest}, "cd /", "route.go")
}

func TestAChangeLeavesOtherSubtasksEqual(t *testing.T) {
	long := strings.Repeat("x", plan.MaxIDLength-1)
	kept := []string{long + "a|api/a.go web/a.js", "t|api/b.go web/b.js", "T-frontend|web/c.js"}
	before := route(t, draft(t, todos, kept...), halves)
	after := route(t, draft(t, todos, append([]string{long + "b|api/d.go web/d.js"}, kept...)...), halves)
	same(t, "subtasks", after.Plan.Subtasks[2:], before.Plan.Subtasks)
}

func TestProposals(t *testing.T) {
	p := draft(t, `"squads": [{"id": "Frontend", "owns": "web/src"}, {"id": "core", "owns": "api"}]`, "a|api/a.go", "b|web/src/b.js")
	same(t, "with none selected", outline(route(t, p, nil).Plan), "a@core b@frontend")
	same(t, "with two selected", outline(route(t, p, halves).Plan), "a@backend-go b@frontend")
	staffed := []Squad{{"frontend", roster.Squad{Owns: []string{"web"}, Worker: []string{"opus"}}}}
	same(t, "seats of the one selected", route(t, p, staffed).Squads[0].Worker, []string{"opus"})
	p.Squads = nil
	same(t, "one squad alone", outline(route(t, p, staffed).Plan), "a@frontend b@frontend")
}

func TestInvalidSquadPlans(t *testing.T) {
	const two = `"squads": [{"id": "back-a", "owns": "api"}, {"id": "back-b", "owns": "web"}], `
	for more, want := range map[string]string{
		`"squads": [{"id": "a", "owns": "api"}, {"id": "b", "owns": "**/*.js"}]`:      "which overlap",
		`"squads": [{"id": "a", "owns": "api"}, {"id": "A", "owns": "web"}]`:          "two squads are called a",
		`"squads": [{"id": "../a", "owns": "api"}]`:                                   "cannot be a squad's id",
		`"squads": [{"id": "a", "owns": "/api"}]`:                                     "not a glob",
		`"squads": [{"id": "a"}]`:                                                     "owns no files",
		two + `"contract": [{"name": "n", "provider": "back"}]`:                       "it could be back-a or back-b",
		two + `"contract": [{"name": "n", "provider": "back-a", "consumers": "ios"}]`: `its consumer "ios" is none of the squads`,
		two + `"contract": [{"name": "n"}]`:                                           "has no provider",
	} {
		r, err := Route(draft(t, more, "a|api/a.go", "b|web/b.js"), nil, tree)
		says(t, []string{fmt.Sprint(err)}, want)
		same(t, "routing", r, Routing{})
	}
}

func TestLanesAndClauses(t *testing.T) {
	for files, want := range map[string]string{
		"": "", "NOTES": "", "README.md web/a.js": "frontend", "**/*.go": "backend-go", "**/*.rs": "backend-go frontend", "../web/a.js": "",
	} {
		same(t, "lanes of "+files, strings.Join(Lanes(halves, plan.Subtask{Files: strings.Fields(files)}, tree), " "), want)
	}
	same(t, "lanes of its own", Lanes(halves, plan.Subtask{Squad: "frontend", Files: []string{"api"}}, tree), []string{"frontend"})
	contract := []plan.Clause{{Provider: "a", Consumers: []string{"b"}}, {Provider: "c", Consumers: []string{"a"}}}
	same(t, "clauses of b", Clauses(contract, plan.Subtask{Squad: "b"}), contract[:1])
	same(t, "clauses of nobody", Clauses(contract, plan.Subtask{}), contract)
}
