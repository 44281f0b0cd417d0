package roster

import (
	"regexp"
	"testing"
)

func TestFirstChoiceThatCanNeverTakeItsSeat(t *testing.T) {
	const members = `{"members": [
		{"name": "opus", "model": "opus", "invoke": {"method": "claude-ask"}},
		{"name": "twin", "model": "opus", "invoke": {"method": "claude-ask"}},
		{"name": "sonnet", "model": "sonnet", "invoke": {"method": "claude-ask"}},
		{"name": "off", "enabled": false, "invoke": {"method": "codex-ask"}},
		{"name": "reader", "invoke": {"consult": "ask <channel>"}},
		{"name": "writer", "invoke": {"worker": "ask <channel>"}}],`
	warning := regexp.MustCompile(`.*column \d+: (\S+): the first choice can never take this seat.*?: `)
	for settings, want := range map[string][]string{
		`"assignment": {"executor": {"hard": ["reader", "opus"]}}`: {"assignment.executor.hard[0] reader (has no worker command)"},
		`"assignment": {"verifier": ["off", "writer", "reader"]}`:  {"assignment.verifier[1] writer (has no consult command)"},
		`"assignment": {"orchestrator": "writer"}`:                 {"assignment.orchestrator[0] writer (has no consult command)"},
		`"assignment": {"reconciler": "reader"}`:                   {"assignment.reconciler[0] reader (has no worker command)"},
		`"assignment": {"orchestrator": "opus", "plan_auditor": "opus"}`: {
			"assignment.plan_auditor[0] opus (would judge its own work)"},
		`"assignment": {"executor": "opus", "verifier": "twin"}`: {"assignment.verifier[0] twin (has the same model as opus)"},
		`"assignment": {"verifier": "reader"}, "rules": {"confine": "require"}`: {
			"assignment.verifier[0] reader (lists no writable, so it cannot be confined as rules.confine requires)"},
		`"squads": {"docs": {"worker": "reader"}}`: {"squads.docs.worker[0] reader (has no worker command)"},

		`"assignment": {"executor": {"hard": "opus", "default": "sonnet"}, "verifier": "opus"}`:            nil,
		`"assignment": {"executor": "opus", "verifier": "opus"}, "squads": {"docs": {"worker": "sonnet"}}`: nil,
		`"assignment": {"verifier": ["off", "reader", "writer"], "mine": "writer"}`:                        nil,
	} {
		var got []string
		for _, text := range mustLoad(t, members+settings+"}").Warnings {
			got = append(got, warning.ReplaceAllString(text, "$1 "))
		}
		equal(t, settings, got, want)
	}
}
