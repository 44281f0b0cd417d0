package plan

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

const full = `{"summary": "s", "integration_test": "go test ./...",
 "subtasks": [
  {"id": "api", "title": "t", "tier": "hard", "goal": "g", "constraints": ["c"], "acceptance": ["a"], "test": "true", "files": ["api/**"], "squad": "backend"},
  {"id": "why", "title": "t", "kind": "question", "tier": "trivial", "goal": "g", "acceptance": ["a"], "depends_on": ["api"]}],
 "squads": [{"id": "backend", "charter": "c", "owns": ["api/**"], "acceptance": "true"}],
 "contract": [{"name": "GET /todos", "spec": "s", "provider": "backend", "consumers": ["frontend"]}],
 "audit_response": [{"finding": "F1", "accepted": true, "reason": "r"}]}`

func unmarshal[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestSchemaParserAndTypesAgree(t *testing.T) {
	document := unmarshal[any](t, []byte(full))
	saved, err := json.Marshal(mustParse(t, full))
	if err != nil || !reflect.DeepEqual(unmarshal[any](t, saved), document) {
		t.Errorf("the plan was saved as %s, %v", saved, err)
	}
	schema, err := unmarshal[*jsonschema.Schema](t, Schema()).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := schema.Validate(document); err != nil {
		t.Errorf("the schema refuses a full plan: %v", err)
	}
	for _, text := range []string{`{"summary": "no subtasks"}`, with(`"id": "../a"`), with(`"id": "a", "dependsOn": []`)} {
		if schema.Validate(unmarshal[any](t, []byte(text))) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
}

func TestGraph(t *testing.T) {
	p := mustParse(t, with(`"id": "e2e", "depends_on": ["api", "ui"]`, `"id": "docs"`,
		`"id": "ui", "depends_on": "db"`, `"id": "api", "depends_on": "db"`, `"id": "db"`))
	ids := func(subtasks []Subtask) (ids []string) {
		for _, s := range subtasks {
			ids = append(ids, s.ID)
		}
		return ids
	}
	tests := map[string][2][]string{
		"Ordered":          {ids(p.Ordered()), {"db", "api", "ui", "e2e", "docs"}},
		"Leaves":           {ids(p.Leaves()), {"e2e", "docs"}},
		"Dependents(db)":   {p.Dependents("db"), {"api", "ui", "e2e"}},
		"Dependents(docs)": {p.Dependents("docs"), nil},
	}
	for name, tt := range tests {
		if !slices.Equal(tt[0], tt[1]) {
			t.Errorf("%s = %v, want %v", name, tt[0], tt[1])
		}
	}
	if s, ok := p.Subtask("ui"); !ok || s.ID != "ui" {
		t.Errorf("Subtask(ui) = %v, %v", s, ok)
	}
	if _, ok := p.Subtask("none"); ok {
		t.Error("found a subtask that is not in the plan")
	}
}
