package gemini

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// The CLI reports a reply that was cut as a success. Only its telemetry says why a response ended,
// so a call has that written to a private file. Without it, the conversation's record has the tokens to go by.

const (
	telemetrySwitch = "GEMINI_TELEMETRY_ENABLED"
	// nearLimit is just below the 65,536 tokens that Gemini's models may think and say in one response.
	nearLimit = 65_000
)

// finishLog says where to find how the responses of one call ended.
type finishLog struct {
	telemetry string // the private file, or ""
	home      string // the CLI's
}

// keepIn returns the variables that have the CLI write its telemetry in dir, without any prompt, and send none.
// It returns none where the owner or an administrator collects telemetry, since the CLI has one place for it.
func (l *finishLog) keepIn(dir string, env []string) []string {
	if collectsTelemetry(env) {
		return nil
	}
	l.telemetry = filepath.Join(dir, "telemetry.json")
	return []string{
		telemetrySwitch + "=true", "GEMINI_TELEMETRY_TARGET=local", "GEMINI_TELEMETRY_OUTFILE=" + l.telemetry,
		"GEMINI_TELEMETRY_LOG_PROMPTS=false", "GEMINI_TELEMETRY_TRACES_ENABLED=false",
		"GEMINI_TELEMETRY_USE_CLI_AUTH=false",
	}
}

func collectsTelemetry(env []string) bool {
	if set := proc.Getenv(env, telemetrySwitch); set != "" {
		return set == "1" || strings.EqualFold(set, "true")
	}
	for _, name := range dotenvFiles {
		text, _ := os.ReadFile(filepath.Join(homeOf(env), name)) // most users have neither
		if strings.Contains(string(text), telemetrySwitch) {
			return true
		}
	}
	isOn := func(file string) bool { return settingIn(file, "telemetry.enabled").Bool() }
	return slices.ContainsFunc(settingsFiles(env), isOn)
}

// cut returns why the last response of the conversation ended before the model had finished, or "".
// output is the tokens of the whole call.
func (l *finishLog) cut(session string, output int64) string {
	reasons, logged := l.lastReasons(session)
	if i := slices.IndexFunc(reasons, func(reason string) bool { return reason != "stop" }); i >= 0 {
		return reasons[i]
	}
	if !logged && output >= nearLimit && cmp.Or(l.lastOutput(session), output) >= nearLimit {
		return "length"
	}
	return ""
}

// lastReasons are those of the last response to the conversation itself, and not to a subagent or the router.
func (l *finishLog) lastReasons(session string) (reasons []string, logged bool) {
	file, err := os.Open(l.telemetry)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var record struct {
			Attributes struct {
				Event   string   `json:"event.name"`
				Session string   `json:"session.id"`
				Role    string   `json:"role"`
				Reasons []string `json:"finish_reasons"`
			}
		}
		if decoder.Decode(&record) != nil {
			return reasons, false // the file is cut, so a later response may be missing
		}
		a := record.Attributes
		if a.Event == "gemini_cli.api_response" && a.Session == session && a.Role == "main" {
			reasons, logged = a.Reasons, true
		}
	}
	return reasons, logged
}

// lastOutput returns the tokens of the last response in the conversation's record, or 0.
func (l *finishLog) lastOutput(session string) (tokens int64) {
	// The name of a record has the time, by which they are sorted, and the start of the conversation's id.
	pattern := "tmp/*/chats/session-*-" + session[:min(len(session), 8)] + ".jsonl"
	records, _ := filepath.Glob(filepath.Join(l.home, ".gemini", pattern)) // a bad pattern matches nothing
	if len(records) == 0 {
		return 0
	}
	file, err := os.Open(records[len(records)-1])
	if err != nil {
		return 0
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, backend.MaxEvent)
	for lines.Scan() {
		if used := gjson.GetBytes(lines.Bytes(), "tokens"); used.Exists() {
			tokens = used.Get("output").Int() + used.Get("thoughts").Int()
		}
	}
	return tokens
}
