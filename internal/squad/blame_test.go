package squad

import (
	"fmt"
	"testing"

	"agent-team/internal/plan"
)

func TestAssign(t *testing.T) {
	contract := []plan.Clause{
		{Name: "GET /todos", Provider: "backend-go", Consumers: []string{"frontend"}},
		{Name: "POST /todos", Provider: "backend-go", Consumers: []string{"frontend"}},
		{Name: "PUT /todos/{id}", Provider: "backend-go", Consumers: []string{"frontend"}},
	}
	for _, tt := range []struct{ output, want string }{
		{"    todo.go:12: got 3", "backend-go [api/todo.go] 0 false"},
		{"see todo.go and util.js:3", " [] 0 false"},
		{"at f (file:///state/my%20run/web/src/client.js:3:9)", "frontend [web/src/client.js] 0 false"},
		{"\x1b[31msrc/client.js\x1b[0m(3,4): error", "frontend [web/src/client.js] 0 false"},
		{"/w/api/main.go:9 +0x1d\n/w/node_modules/x/web/util.js:1\nhttp://localhost/web/util.js", "backend-go [api/main.go] 0 false"},
		{"PASS web/src/client.test.js\n✔ GET /todos\nFAIL ./api/todo.go.", "backend-go [api/todo.go] 0 false"},
		{"README.md:1: too long", " [README.md] 0 false"},
		{"web/util.js:1 api/util.js:2", "backend-go [api/util.js web/util.js] 3 true"},
		{"client.test.js:8: POST /todos gave 200", "backend-go [web/src/client.test.js] 1 true"},
		{"at web/src/client.test.js:8: undefined is not 'milk'", "backend-go [web/src/client.test.js] 3 true"},
		{"at web/src/client.test.js:8\nat web/src/client.js:2", "frontend [web/src/client.js web/src/client.test.js] 0 false"},
		{"fetch http://127.0.0.1:80/todos?all=1 failed", "backend-go [] 2 true"},
		{"404 for '/todos/7'", "backend-go [] 1 true"},
		{"cannot open data/todos or /todos.json", " [] 0 false"},
	} {
		b := Assign(halves, contract, tree, tt.output)
		same(t, tt.output, fmt.Sprintf("%s %v %d %t", b.Squad, b.Files, len(b.Clauses), b.Seam), tt.want)
	}
	both := append(contract, plan.Clause{Name: "events", Provider: "frontend", Consumers: []string{"backend-go"}})
	same(t, "a test between two providers", Assign(halves, both, tree, "web/src/client.test.js:8").Squad, "")
	same(t, "a seam with no provider", Assign(halves, nil, tree, "web/util.js api/util.js").Squad, "")
}
