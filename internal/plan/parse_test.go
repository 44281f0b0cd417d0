package plan

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

const small = `{"subtasks": [{"id": "a", "goal": "g", "acceptance": ["ok"]}]}`

// with returns a plan of one subtask for each list of further fields.
func with(fields ...string) string {
	for i, f := range fields {
		fields[i] = `{"goal": "g", "acceptance": ["ok"], ` + f + `}`
	}
	return `{"subtasks": [` + strings.Join(fields, ",") + `]}`
}

func mustParse(t *testing.T, text string) *Plan {
	t.Helper()
	p, err := Parse(text, 16)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return p
}

func TestFindsThePlan(t *testing.T) {
	want := &Plan{Subtasks: []Subtask{{ID: "a", Title: "g", Tier: Default, Goal: "g", Acceptance: []string{"ok"}}}}
	for _, text := range []string{
		small,
		"\ufeff```json\r\n" + small + "\r\n```\r\n",
		"Here it is: " + small + ", as asked.",
		"In func f() { the \"tag\" is {\"a\": 1}.\nThe shape is {\"subtasks\": [...]}:\n" + small + "\nDone }",
		"```go\nT{A: 1}\n```\n```\n{\"json\": true}\n```\n```json\n" + small + "\n```",
		small + "\nAgain:\n" + strings.ReplaceAll(small, " ", ""),
		"/*\n{\"subtasks\": []}\n*/\n{ // it's \"mine }\n\"subtasks\": [{\"id\": \"a\", /* ] */ \"goal\": \"g\", \"acceptance\": \"ok\",},],}",
		with(`"id": "a", "test": null, "files": [""], "notes": "` + "```{" + `", "rules": 1, "_goal": "x", "dependsOn": []`),
	} {
		if got := mustParse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %+v", text, got)
		}
	}
}

func TestTidiesFields(t *testing.T) {
	p := mustParse(t, `{"subtasks": [
		{"id": 1, "goal": "First line\nSecond", "acceptance": "x", "tier": "HARD", "kind": "Question"},
		{"id": " Api ", "goal": "`+strings.Repeat("é", 99)+`", "acceptance": "x", "depends_on": 1},
		{"id": "c", "goal": "g", "acceptance": "x", "depends_on": ["api", "API"]}]}`)
	first, second, third := p.Subtasks[0], p.Subtasks[1], p.Subtasks[2]
	got := []any{first.ID, first.Title, first.Tier, first.Kind, second.Title, second.DependsOn, third.DependsOn}
	want := []any{"1", "First line", Hard, Question, strings.Repeat("é", 59) + "…", []string{"1"}, []string{"Api"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProblems(t *testing.T) {
	tests := []struct{ name, text, want string }{ // want has a part of each problem, between bars
		{"no JSON", "I would start with the parser.", "no JSON object"},
		{"syntax", "Plan:\n```json\n{\n  \"subtasks\": [{\"id\" \"a\"}]\n}\n```", "line 4, column 22"},
		{"string not closed", "{\"summary\": \"a\nb, \"subtasks\": []}", "line 1, column 15: a string is not closed"},
		{"cut short", small[:len(small)-2], "ends before"},
		{"closed early", small + `, "contract": []}`, "after the end of the plan"},
		{"closed twice", small + `], "integration_test": "x"}`, "after the end of the plan"},
		{"subtask after the end", small + ",\n" + `{"id": "b", "goal": "g"}]}`, "line 2 is outside the plan"},
		{"nested subtask", with(`"id": "a", "subtasks": [{"id": "b", "goal": "g"}]`), `"subtasks" holds a subtask`},
		{"second plan cut short", small + "\nBetter:\n" + small[:14], "line 3"},
		{"two plans", small + "\n" + with(`"id": "b"`), "line 1 and line 2"},
		{"too large", small + strings.Repeat(" ", MaxBytes), "limit is 4 MiB"},
		{"too deep", `{"subtasks": ` + strings.Repeat("[", 1<<20), "more than 32 deep"},
		{"no subtasks", `{"subtasks": []}`, `"subtasks" is missing`},
		{"too many", with(`"id": "a"`, `"id": "b"`, `"id": "c"`, `"id": "d"`, `"id": "e"`), "has 5 subtasks"},
		{"all missing", `{"subtasks": [{"goal": " "}]}`, `subtask 1: "id" is|"goal" is|"acceptance" is`},
		{"wrong types", with(`"id": "a", "test": ["x"], "files": [{}]`), `("a"): "test" must be one string|"files" must be a list`},
		{"not objects", `{"subtasks": ["a"], "audit_response": [{"accepted": "no"}]}`, "list of objects|true or false"},
		{"wrong values", with(`"id": "a", "tier": "easy", "kind": "code", "test": "\u0000"`), `NUL|not "easy"|not "code"`},
		{"unsafe ids", with(`"id": "../a"`, `"id": "-a"`, `"id": "é"`, `"id": "`+strings.Repeat("a", 41)+`"`), "id must|id must|id must|id must"},
		{"same id", with(`"id": "a"`, `"id": "A"`), "subtasks 1 and 2"},
		{"repeated key", with(`"id": "a", "goal": "h"`), `"goal" is given twice`},
		{"misspelt keys", with(`"id": "a", "dependsOn": "b", "tests": "x", "teir": "hard", "deps": "b"`), `"depends_on"?|"test"?|"tier"?|"depends_on"?`},
		{"dependencies", with(`"id": "api", "depends_on": ["apo", "api"]`), `did you mean "api"|on itself`},
		{"cycle", with(`"id": "x", "depends_on": "a"`, `"id": "a", "depends_on": "b"`, `"id": "b", "depends_on": "a"`), ": a -> b -> a"},
		{"endless", with(`"id": "a"` + strings.Repeat(`, "goal": 1`, 500)), strings.Repeat("twice|", maxProblems) + "more problems"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			p, err := Parse(tt.text, 4)
			problems, _ := errors.AsType[Problems](err)
			wants := strings.Split(tt.want, "|")
			if p != nil || len(problems) != len(wants) {
				t.Fatalf("got %v, want %d problems", err, len(wants))
			}
			for i, want := range wants {
				if !strings.Contains(problems[i], want) {
					t.Errorf("problem %q lacks %q", problems[i], want)
				}
			}
		})
	}
}

func TestParseWhole(t *testing.T) {
	tests := []struct{ name, text, warning, problem string }{
		{name: "comments", text: "\ufeff// first\r\n/* { */ " + small + " // last"},
		{name: "fenced", text: "```json\r\n" + small + "\r\n```\r\n"},
		{name: "remarks", text: with(`"id": "a", "_later": {"id": "b", "goal": "g"}`)},
		{name: "unknown key", text: with(`"id": "a", "owner": "me"`), warning: `("a"): unknown key "owner"`},
		{name: "stray bracket", text: "\n" + small + "\n]", problem: "line 3, column 1"},
		{name: "prose", text: "My plan:\n" + small, problem: "line 1, column 1"},
		{name: "a list", text: "[" + small + "]", problem: "no JSON object"},
		{name: "empty", text: " \n", problem: "no JSON object"},
		{name: "too deep", text: strings.Repeat("[", 1<<20), problem: "more than 32 deep"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, warnings, err := ParseWhole(tt.text, 4)
			if (err == nil) != (tt.problem == "") || err != nil && !strings.Contains(err.Error(), tt.problem) {
				t.Errorf("error is %v, want %q", err, tt.problem)
			}
			got := strings.Join(warnings, "\n")
			if (got == "") != (tt.warning == "") || !strings.Contains(got, tt.warning) {
				t.Errorf("warnings are %q, want %q", got, tt.warning)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(full)
	f.Add("Plan:\n```json\n// c\n" + with(`"id": 1`, `"id": "b", "depends_on": 1,`) + "\n```")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(text, 16)
		if err != nil {
			if problems, _ := errors.AsType[Problems](err); len(problems) == 0 {
				t.Fatalf("an error without problems: %v", err)
			}
			return
		}
		placed := map[string]bool{}
		for _, s := range p.Ordered() {
			for _, dep := range s.DependsOn {
				if !placed[dep] {
					t.Fatalf("%q comes before its dependency %q", s.ID, dep)
				}
			}
			placed[s.ID] = true
		}
		saved, _ := json.Marshal(p)
		if again := mustParse(t, string(saved)); len(placed) != len(p.Subtasks) || !reflect.DeepEqual(again, p) {
			t.Fatalf("%+v reads back as %+v, with %d ordered", p, again, len(placed))
		}
	})
}
