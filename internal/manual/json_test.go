package manual

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"agent-team/internal/plan"
	"agent-team/internal/testkit"
)

// checkRoster has `team roster check` read text as the home's file. Any warning is a mistake
// too, since that is all that a misspelt key gets, but for one about what is installed here.
func checkRoster(t *testing.T, text string, whole bool) (mistakes []string) {
	home := testkit.TempDir(t)
	testkit.WriteFile(t, filepath.Join(home, "team.json"), text)
	if !whole {
		testkit.WriteFile(t, filepath.Join(home, "plugins", "below", "team.json"), read(t, "roster/team.json"))
	}
	out, err := output(t, testkit.Env(t, "AGENT_TEAM_HOME="+home), "team", "roster", "check", "--json")
	if err != nil || !gjson.Get(out, "valid").Bool() {
		return []string{fmt.Sprintf("team roster check refuses\n%s\n%s", text, out)}
	}
	for _, warning := range gjson.Get(out, "warnings").Array() {
		if strings.Contains(warning.Str, home) {
			mistakes = append(mistakes, fmt.Sprintf("team roster check warns of\n%s\n%s", text, warning.Str))
		}
	}
	return mistakes
}

// checkJSON takes an example for a team.json, unless a key shows it to be something else.
func checkJSON(t *testing.T, text string) []string {
	standard, err := hujson.Standardize([]byte(text))
	if err != nil {
		return []string{fmt.Sprintf("%v in\n%s", err, text)}
	}
	has := func(key string) bool { return gjson.GetBytes(standard, key).Exists() }
	switch {
	case has("subtasks"):
		if _, _, err := plan.ParseWhole(text, 16); err != nil {
			return []string{fmt.Sprintf("%v in the plan\n%s", err, text)}
		}
		return nil
	case has("invoke"), has("endpoint"):
		return checkRoster(t, "{\"members\": [\n"+text+"]}", false)
	case has("session_id"), has("stages"), has("provider"): // a wrapper's reply, a pipeline's status, OpenCode's config
		return nil
	}
	return checkRoster(t, text, has("version"))
}

func TestJSONExamplesAreAccepted(t *testing.T) {
	example := func(text string) string { return "```json\n" + text + "\n```" }
	hold(t, func(p page) (mistakes []string) {
		for _, b := range p.blocks {
			if b.language == "json" || b.language == "jsonc" {
				mistakes = append(mistakes, checkJSON(t, b.text)...)
			}
		}
		return mistakes
	}, map[string]string{
		example(`{"rules": {"commit": true}`):                                "hujson",
		example(`{"rules": {"max_calls": "many"}}`):                          "refuses",
		example(`{"rules": {"on_finnish": "true"}}`):                         "warns",
		example(`{"pipelines": {"notes": {"stages": ["nobody"]}}}`):          "warns",
		example(`{"name": "mine", "invoke": {"method": "frob-ask"}}`):        "refuses",
		example(`{"subtasks": [{"id": "a", "goal": "It has no criteria"}]}`): "acceptance",
	})
}
