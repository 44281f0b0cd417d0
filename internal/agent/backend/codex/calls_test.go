package codex

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/home"
	"agent-team/internal/plan"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestWebSearchAndModel(t *testing.T) {
	p := newProject(t, backend.Consult)
	p.Model = "-unknown" // which Codex reports as an error item, and goes on
	for _, p.Web = range []bool{true, false} {
		if req := p.ask(); slices.Contains(req.Tools, "web_search") != p.Web || req.Model != p.Model {
			t.Errorf("web is %v, and model %q has the tools %q", p.Web, req.Model, req.Tools)
		}
	}
}

func TestSchemaIsSentStrictOnAResume(t *testing.T) {
	p := newProject(t, backend.Consult)
	p.OnSession = func(id string) { p.Session = id }
	p.ask()
	p.Schema = plan.Schema()
	req := p.ask()
	format := gjson.Get(req.Body, "text.format")
	if !format.Get("strict").Bool() || len(req.Earlier) != 1 || !slices.Contains(format.Get("schema.properties.subtasks.items.required").Value().([]any), "tier") {
		t.Errorf("after %q the format was %s", req.Earlier, format)
	}
}

func TestStrict(t *testing.T) {
	got := strict([]byte(`{"$schema":"x","required":["z"],"properties":{"z":{"items":{"properties":{}}},"required":{"enum":["a"]}},"$defs":{"d":{"anyOf":[{"properties":{}}]}}}`))
	const empty = `{"properties":{},"required":[],"additionalProperties":false}`
	want := `{"properties":{"z":{"items":` + empty + `},"required":{"anyOf":[{"enum":["a"]},{"type":"null"}]}},` +
		`"required":["z","required"],"additionalProperties":false,"$defs":{"d":{"anyOf":[` + empty + `]}}}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTheLimitIsInCharacters(t *testing.T) {
	p := newProject(t, backend.Consult)
	p.Prompt = strings.Repeat("é", 1<<20)
	if got := p.ask().Prompt; got != p.Prompt {
		t.Errorf("%d bytes of %d arrived", len(got), len(p.Prompt))
	}
	p.Prompt += "x"
	if _, err := New().Ask(t.Context(), p.Request); backend.ClassOf(err) != backend.Refused || !strings.Contains(err.Error(), "1048577 characters") {
		t.Errorf("got %v", err)
	}
}

func TestUsageStartsAgainWithTheConversation(t *testing.T) {
	p := newProject(t, backend.Consult)
	h := home.Dir(testkit.TempDir(t))
	testkit.WriteFile(t, filepath.Join(h.Channels(), "c.json"), `{"backend":"codex","sessionId":"no-uuid","usageTotal":{"input_tokens":1}}`)
	var notices []string
	for _, afresh := range []bool{false, false, true, false} {
		call := channel.Call{Request: p.Request, Channel: "c", New: afresh, Notice: func(text string) { notices = append(notices, text) }}
		if reply, err := channel.Ask(t.Context(), h, New(), call); err != nil || reply.Usage != (backend.Usage{Input: model.InputTokens, Output: model.OutputTokens}) {
			t.Errorf("got %+v, %v", reply, err)
		}
	}
	if len(notices) != 1 || !strings.Contains(notices[0], "no longer has the conversation") {
		t.Errorf("of an id that is no UUID the user heard %q", notices)
	}
}

func TestFailuresOfTheService(t *testing.T) {
	reset := time.Now().Add(72 * time.Hour).Truncate(time.Minute)
	limit := model.Fail(429, fmt.Sprintf(`{"type":"usage_limit_reached","plan_type":"plus","resets_at":%d}`, reset.Unix()-30))
	oneModel := limit
	oneModel.Header = map[string]string{"x-codex-active-limit": "codex_other", "x-codex-other-limit-name": "small", "x-codex-other-primary-used-percent": "100"}
	for name, tt := range map[string]struct {
		response model.Response
		want     backend.Error
	}{
		"the account's limit": {limit, backend.Error{Class: backend.Limited, RetryAt: reset, Account: true}},
		"one model's limit":   {oneModel, backend.Error{Class: backend.Limited, RetryAt: reset}},
		"no credit":           {model.Fail(429, `{"type":"insufficient_quota"}`), backend.Error{Class: backend.LoggedOut}},
		"a 400 that quotes":   {model.Fail(400, "unexpected status 401. You've hit your usage limit"), backend.Error{Class: backend.Failed}},
		"a fault":             {model.Fail(500, "oops"), backend.Error{Class: backend.Transient}},
		"nobody listens":      {want: backend.Error{Class: backend.Transient}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, backend.Consult)
			config := model.Start(t, model.Steps(tt.response)).CodexConfig()
			if tt.response.Status == 0 {
				t.Run("a server that is then closed", func(t *testing.T) { config = model.Start(t, nil).CodexConfig() })
			}
			config = strings.Replace(config, "wire_api", "request_max_retries = 0, stream_max_retries = 1, wire_api", 1)
			testkit.WriteFile(t, filepath.Join(p.home, ".codex", "config.toml"), config)
			p.Timeout = 2 * time.Minute
			_, err := New().Ask(t.Context(), p.Request)
			if got, ok := errors.AsType[*backend.Error](err); !ok || got.Class != tt.want.Class || got.Account != tt.want.Account || !got.RetryAt.Equal(tt.want.RetryAt) {
				t.Errorf("got %#v, want %#v", err, tt.want)
			}
		})
	}
}

func TestCheck(t *testing.T) {
	p := newProject(t, backend.Consult)
	bare := proc.Setenv(p.Env, "CODEX_HOME="+testkit.TempDir(t))
	for name, tt := range map[string]struct {
		env  []string
		want backend.Class
	}{
		"no login":         {bare, backend.LoggedOut},
		"a key":            {proc.Setenv(bare, "CODEX_API_KEY=dummy"), ""},
		"another provider": {p.Env, ""},
		"an odd answer":    {proc.Setenv(bare, "CODEX_ASK_BIN="+testkit.Script(t, "exit 1")), ""},
	} {
		if err := New().Check(t.Context(), tt.env); backend.ClassOf(err) != tt.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
