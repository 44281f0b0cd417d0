package roster

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"agent-team/internal/fail"
	"agent-team/internal/home"
)

// loadText loads a home whose team.json holds text; "" is a home without one.
func loadText(t *testing.T, text string) (*Roster, error) {
	t.Helper()
	h := home.Dir(t.TempDir())
	if text != "" {
		if err := os.WriteFile(h.Roster(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Sources{Home: h}.Load()
}

func mustLoad(t *testing.T, text string) *Roster {
	t.Helper()
	r, err := loadText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	r.Files, r.Origins = nil, nil // differ between homes
	return r
}

func prose(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/roster-prose.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func TestStarterSpellsOutTheBundledRoster(t *testing.T) {
	bundled := mustLoad(t, "")
	equal(t, "Bundled", bundled.Bundled, true)
	rules := regexp.MustCompile(`(?m)^    // ("[a-z_]+": )`).ReplaceAll(Starter(), []byte("$1"))
	if bytes.Equal(rules, Starter()) {
		t.Fatal("the starter has no commented rule")
	}
	for _, text := range [][]byte{Starter(), rules} {
		starter := mustLoad(t, string(text))
		equal(t, "Bundled", starter.Bundled, false)
		starter.Bundled = true
		equal(t, "starter", starter, bundled)
	}
}

func TestFormsReadAlike(t *testing.T) {
	clean := prose(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := mustLoad(t, clean)
	equal(t, "warnings", want.Warnings, nil)
	for name, text := range map[string]string{
		"byte-order mark":          "\ufeff" + clean,
		"UTF-16":                   utf16,
		"CRLF and comments":        strings.ReplaceAll(clean, "\n", " // why\r\n"),
		"comment on the last line": clean + "// the end",
		"trailing commas":          strings.ReplaceAll(clean, `"]`, `",]`),
		"repeated _comment":        strings.Replace(clean, "{", `{"_comment": ["another"],`, 1),
		"empty sections":           strings.Replace(clean, "{", `{"roles": {}, "rules": null,`, 1),
	} {
		t.Run(name, func(t *testing.T) { equal(t, "roster", mustLoad(t, text), want) })
	}
}

const everyKey = `{
  "assignment": {"executor": {"trivial": "sonnet"}, "verifier": [], "reconciler": ["opus", "sonnet"]},
  "policies": "Be brief.",
  "rules": {"max_rework_cycles": 0, "call_timeout": 90, "gate_timeout": "2h", "budget_usd": 2.5, "no_work_dirs": ["/etc"], "writable": []},
  "project": {"setup": "npm ci", "copy": [".env"], "gates": {"integration": ["npm test", "npm run lint"]}}
}`

func TestHomeLayerWinsKeyByKey(t *testing.T) {
	r := mustLoad(t, everyKey)
	equal(t, "Bundled", r.Bundled, true)
	equal(t, "assignment", r.Assignment, Assignment{
		"orchestrator": {"lead"}, "plan_auditor": {"codex", "gemini", "grok", "opus", "sonnet"}, "reconciler": {"opus", "sonnet"},
		"executor.hard": {"opus"}, "executor.default": {"sonnet"}, "executor.trivial": {"sonnet"},
	})
	equal(t, "policies", r.Policies, []string{"Be brief."})
	equal(t, "rules", r.Rules, Rules{
		MaxAuditCycles: 2, MaxSubtasks: 16, MaxParallel: 4, MaxCalls: 200, MaxTeamDepth: 2, GateRetries: 1, MaxExperiments: 6,
		CallTimeout: Duration(90 * time.Second), GateTimeout: Duration(2 * time.Hour), BudgetUSD: new(2.5),
		Independence: ByModel, Confine: ConfineAuto, Squads: true, SquadLibrary: true, Repros: true, Writable: []string{}, NoWorkDirs: []string{"/etc"},
	})
	equal(t, "project", r.Project, Project{
		Setup: []Command{{Run: "npm ci"}}, Copy: []string{".env"},
		Gates: Gates{Integration: []Command{{Run: "npm test"}, {Run: "npm run lint"}}},
	})
}

func TestRoundTrip(t *testing.T) {
	for _, text := range []string{"", prose(t), everyKey, `{"typo": 1}`} {
		want := mustLoad(t, text)
		data, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got Roster
		if err := json.Unmarshal(data, &got); err != nil {
			t.Fatal(err)
		}
		equal(t, "roster", &got, want)
	}
}

func member(fields string) string { return `{"members": [{"name": "a", ` + fields + `}]}` }

func TestProblems(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"missing comma", "{\n  \"version\": 1\n  \"members\": []}", `team.json: line 3, column 3: invalid character '"'`},
		{"blank file", " \n", "the file is empty"},
		{"not an object", "[]", "expected an object, found a list"},
		{"not UTF-8", "{\n\"policies\": \"caf\xe9\"}", "line 2, column 17: a character cannot be read"},
		{"newer version", `{"version": 2, "members": 7}`, "version: 2 is newer"},
		{"too large", "{" + strings.Repeat(" ", maxBytes) + "}", "larger than the limit"},
		{"deep", `{"x":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "}", "nested more than 32"},
		{"bottomless", strings.Repeat("[", maxBytes), "nested too deeply"},
		{"repeated key", `{"rules": {"commit": true, "commit": false}}`, "column 28: rules.commit: the key appears twice"},
		{"number in quotes", `{"rules": {"max_parallel": "4"}}`, `rules.max_parallel: expected a whole number, found "4"`},
		{"zero limit", `{"rules": {"max_audit_cycles": 0}}`, "column 32: rules.max_audit_cycles: must be at least 1"},
		{"negative limit", `{"rules": {"max_rework_cycles": -1}}`, "must be at least 0"},
		{"zero budget", `{"rules": {"budget_usd": 0}}`, "or null for no limit"},
		{"zero timeout", `{"rules": {"gate_timeout": "0s"}}`, "must be more than zero"},
		{"timeout in words", `{"rules": {"call_timeout": "30 minutes"}}`, "expected a duration such as"},
		{"misspelt level", `{"rules": {"independence": "modell"}}`, `did you mean "model"? valid values: member, model, provider`},
		{"misspelt member", `{"assignment": {"verifier": ["opus", "sonet"]}}`, `assignment.verifier[1]: "sonet" is not a member; did you mean "sonnet"?`},
		{"seat of a wrong type", `{"assignment": {"verifier": [3]}}`, "expected a string, found 3"},
		{"endpoint with no address", member(`"model": "m", "endpoint": {}`), `needs a "url"`},
		{"endpoint with no scheme", member(`"model": "m", "endpoint": {"url": "localhost:11434"}`), "endpoint.url: expected an address"},
		{"endpoint with a password", member(`"model": "m", "endpoint": {"url": "http://me:pw@localhost"}`), "holds a password"},
		{"endpoint with a key", member(`"model": "m", "endpoint": {"url": "http://localhost", "key_env": "sk-1"}`), "the key itself does not belong here"},
		{"endpoint with no model", member(`"endpoint": {"url": "http://localhost"}`), `needs the member's "model"`},
		{"misspelt API", member(`"model": "m", "endpoint": {"url": "http://localhost", "api": "openia"}`), `did you mean "openai"?`},
		{"endpoint on another CLI", member(`"model": "m", "endpoint": {"url": "http://localhost"}, "invoke": {"method": "gemini-ask"}`), `write "acp-ask", or leave it out`},
		{"endpoint for a command", member(`"endpoint": {"url": "http://localhost"}, "invoke": {"consult": "ask <channel>"}`), "keep one of the two"},
		{"seat with an object", `{"assignment": {"verifier": {"hard": "opus"}}}`, "found an object"},
		{"blank gate", `{"project": {"gates": {"subtask": [" "]}}}`, "project.gates.subtask[0]: expected some text"},
		{"copy from outside", `{"project": {"copy": ["../.env"]}}`, "not a relative path inside the project"},
		{"members as an object", `{"members": {"a": {}}}`, "expected a list of members"},
		{"member as a string", `{"members": ["opus"]}`, "members[0]: expected an object"},
		{"no name", `{"members": [{"model": "opus"}]}`, `a member needs a "name"`},
		{"unsafe name", `{"members": [{"name": "../a", "invoke": {"method": "claude-ask"}}]}`, "a name has 1 to 64"},
		{"repeated name", member(`"invoke": {"method": "claude-ask"}}, {"name": "A"`), `two members are called "A"`},
		{"no method", member(`"enabled": false`), "members.a.invoke.method: missing"},
		{"invoke as a string", member(`"invoke": "claude-ask"`), "members.a.invoke: expected an object"},
		{"misspelt method", member(`"invoke": {"method": "claude_ask"}`), `did you mean "claude-ask"?`},
		{"enabled as a word", member(`"enabled": "no", "invoke": {"method": "claude-ask"}`), "expected true or false"},
		{"flag as a model", member(`"model": "-w", "invoke": {"method": "claude-ask"}`), "cannot start with"},
		{"no agent", member(`"invoke": {"method": "acp-ask"}`), "members.a.invoke.agent: missing"},
		{"number in a variable", member(`"invoke": {"method": "claude-ask", "env": {"N": 1}}`), "invoke.env.N: expected a string"},
		{"variable with its value", member(`"invoke": {"method": "claude-ask", "env": {"A=b": ""}}`), "not the name of a variable"},
		{"the run's variable", member(`"invoke": {"method": "claude-ask", "env": {"TEAM_RUN": null}}`), "the run sets this"},
		{"half a price", member(`"price": {"input": 3}, "invoke": {"method": "claude-ask"}`), `needs both "input" and "output"`},
		{"price as a number", member(`"price": 3, "invoke": {"method": "claude-ask"}`), "price: expected an object"},
		{"negative price", member(`"price": {"input": 3, "output": -1}, "invoke": {"method": "claude-ask"}`), "price.output: must be at least 0"},
		{"negative parallel", member(`"max_parallel": -1, "invoke": {"method": "claude-ask"}`), "or 0 for no limit"},
		{"open quote", member(`"invoke": {"worker": "ask '<spec>"}`), "members.a.invoke.worker: a quote is not closed"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := loadText(t, tt.text)
			invalid, ok := errors.AsType[*Invalid](err)
			if !ok || len(invalid.Problems) != 1 || !strings.Contains(err.Error(), tt.want) || !strings.Contains(err.Error(), "team.json: ") {
				t.Fatalf("got %v, want one problem that names the file and says %q", err, tt.want)
			}
			equal(t, "exit code", fail.Report(&bytes.Buffer{}, "team", err), fail.WrongCall)
		})
	}
}

func TestAllProblemsComeAtOnceInOrder(t *testing.T) {
	_, err := loadText(t, "{\"rules\": {\"max_calls\": 0,\n\"commit\": 1,\n\"comit\": 1},\n\"assignment\": {\"verifier\": \"x\"}}")
	if err == nil {
		t.Fatal("the roster loaded")
	}
	equal(t, "lines", regexp.MustCompile(`line \d`).FindAllString(err.Error(), -1), []string{"line 1", "line 2", "line 4"})
	if hints := fail.Hints(err); len(hints) != 1 || !strings.Contains(hints[0], `did you mean "commit"?`) {
		t.Errorf("hints = %q, want the unknown key", hints)
	}
}

func TestWarnings(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"misspelt key", `{"polices": ["x"]}`, `line 1, column 2: polices: unknown key, ignored; did you mean "policies"?`},
		{"derived key", `{"bundled": false}`, "unknown key"},
		{"misspelt seat", `{"assignment": {"verifer": "opus"}}`, `did you mean "verifier"?`},
		{"unknown tier", `{"assignment": {"executor": {"easy": "haiku"}}}`, "valid values: trivial, default, hard"},
		{"host as a judge", `{"assignment": {"verifier": "lead"}}`, "never audits or verifies"},
		{"prose for a CLI", member(`"model": "Opus 4", "invoke": {"method": "claude-ask"}`), "default model is used"},
		{"misspelt placeholder", member(`"invoke": {"consult": "ask -c <channel> <promt>"}`), `did you mean "<prompt>"?`},
		{"no model to fill in", member(`"invoke": {"consult": "ask -c <channel> -m <model> <prompt>"}`), "<model> will be empty"},
		{"no placeholder", member(`"invoke": {"consult": "~/bin/ask --fast # mine"}`),
			`write "consult": "~/bin/ask --fast -c <channel> -d <dir> <prompt>"`},
		{"no channel", member(`"invoke": {"worker": "\"/my bin/ask\" -w --cwd=<dir> -- \"<spec>\""}`),
			`write "worker": "'/my bin/ask' -w --cwd=<dir> -c <channel> -- <spec>"`},
		{"own seat with an object", `{"assignment": {"research": {"web": "opus"}}}`, "column 29: assignment.research: a seat of your own"},
		{"own seat with objects", `{"assignment": {"research": ["opus", {"web": "opus"}]}}`, "is ignored; write a member's name"},
		{"misspelt seat with tiers", `{"assignment": {"executors": {"hard": "opus"}}}`, `is ignored; did you mean "executor"?`},
		{"shell syntax", member(`"invoke": {"consult": "$HOME/ask -c <channel> <prompt>"}`), "no shell runs this command"},
		{"unknown provider", `{"rules": {"independence": "provider"}, "members": [{"name": "a", "invoke": {"consult": "ask <channel>"}}]}`, `has no "provider"`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := mustLoad(t, tt.text).Warnings; len(got) != 1 || !strings.Contains(got[0], tt.want) {
				t.Errorf("warnings = %q, want one that says %q", got, tt.want)
			}
		})
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(string(Starter()))
	f.Add(everyKey)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := loadText(t, text)
		if err != nil {
			equal(t, "exit code", fail.Report(&bytes.Buffer{}, "team", err), fail.WrongCall)
			return
		}
		for _, h := range (Staff{Roster: r}).Lineup() {
			if h.Judges != "" && h.Judges == h.Member {
				t.Errorf("%s judges its own work", h.Member)
			}
		}
	})
}

func TestInstructionsOfAnotherShapeOnlyWarn(t *testing.T) {
	for _, value := range []string{`"read me first"`, `{"executor": {"hard": "x"}}`, `{"verifier": 3}`} {
		r := mustLoad(t, `{"instructions": `+value+`}`)
		if len(r.Instructions) > 0 || len(r.Warnings) != 1 {
			t.Errorf("%s gives %v, with the warnings %q", value, r.Instructions, r.Warnings)
		}
	}
}
