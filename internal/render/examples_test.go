package render

import (
	"encoding/json"
	"regexp"
	"testing"

	agentteam "agent-team"
)

// A planner copies the shape of what it is shown.
func TestThePlannersExamplesAreJSON(t *testing.T) {
	brief, err := agentteam.Templates.ReadFile("templates/prompts/plan.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("`(\"\\w+\": [^`]+)`").FindAllSubmatch(brief, -1)
	if len(examples) == 0 {
		t.Fatal("the brief has no example of a key")
	}
	for _, example := range examples {
		if !json.Valid([]byte("{" + string(example[1]) + "}")) {
			t.Errorf("this is not JSON: %s", example[1])
		}
	}
}
