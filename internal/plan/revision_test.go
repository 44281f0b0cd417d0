package plan

import (
	"reflect"
	"strings"
	"testing"
)

func TestThinkingAndRawLineBreaks(t *testing.T) {
	p, err := Parse("<think>\n{\"subtasks\": [{\"id\": \"draft\"}]}\n</think>\nHere:\n```json\n"+
		"{\"subtasks\": [{\"id\": \"a\", \"goal\": \"one\r\n\t`two` {\n\\\"three\\\"\", \"acceptance\": [\"x\"]}]}\n```", 0)
	if err != nil || p.Subtasks[0].Goal != "one\n\t`two` {\n\"three\"" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestARevisionNeedsOnlyWhatChanged(t *testing.T) {
	before, err := Parse(`{"summary": "s", "integration_test": "make", "subtasks": [
		{"id": "a", "goal": "g", "acceptance": "x"}, {"id": "b", "goal": "g", "acceptance": "x"},
		{"id": "c", "goal": "g", "acceptance": "x"}]}`, 0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := ParseRevision(`{"keep": ["b"], "subtasks": [
		{"id": "d", "goal": "g", "acceptance": "x", "depends_on": "b"}, {"id": "a", "goal": "new", "acceptance": "x"}]}`, before, 0)
	if err != nil {
		t.Fatal(err)
	}
	want := Changes{Kept: []string{"b"}, Changed: []string{"a"}, Added: []string{"d"}, Dropped: []string{"c"}}
	if got := p.Compare(before); !reflect.DeepEqual(got, want) || p.IntegrationTest != "make" || p.Subtasks[0].ID != "a" {
		t.Errorf("got %+v of %+v", got, p)
	}
	if short := p.Since(before); len(short.Subtasks) != 2 || !reflect.DeepEqual(short.Keep, want.Kept) {
		t.Errorf("the short form is %+v", short)
	}
	for earlier, problem := range map[*Plan]string{before: `"keep" names "z"`, nil: "no earlier plan"} {
		if _, err := ParseRevision(`{"keep": ["z"]}`, earlier, 0); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want %q", err, problem)
		}
	}
}
