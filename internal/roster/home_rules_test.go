package roster

import (
	"os"
	"strings"
	"testing"

	"agent-team/internal/home"
)

func TestHomeRulesAreThoseOfLoad(t *testing.T) {
	for _, text := range []string{"{}", string(Starter()), everyKey} {
		got, err := homeRules(t, text)
		must(t, err)
		equal(t, "rules", got, mustLoad(t, text).Rules)
	}
}

func TestHomeRulesMindAllButTheStaffing(t *testing.T) {
	crowd := `"members": [` + strings.Repeat("1, ", 2*maxNotes) + `], `
	for text, problem := range map[string]string{
		`{"members": 1, "assignment": {"verifier": "nobody"}, "squads": [], "roles": 1, "pipelines": 1}`: "",
		`{"rules": {"no_work_dirs": ["here"]}}`:                                                          "rules.no_work_dirs",
		`{"project": {"copy": ["../x"]}}`:                                                                "project.copy",
		`{"rules": `:                                                                                     "team.json",
		`{` + crowd + `"rules": {"no_work_dirs": 1}}`:                                                    "rules.no_work_dirs",
	} {
		if _, err := homeRules(t, text); (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
			t.Errorf("%.80s: got %v, want a problem with %q", text, err, problem)
		}
	}
}

func homeRules(t *testing.T, text string) (Rules, error) {
	h := home.Dir(t.TempDir())
	must(t, os.WriteFile(h.Roster(), []byte(text), 0o600))
	return HomeRules(h)
}
