package claude_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/claude"
	"agent-team/internal/proc"
	model "agent-team/internal/testkit/modelserver"
)

func TestEachCallReportsItsOwnCost(t *testing.T) {
	f := setUp(t, backend.Consult, sayOK)
	f.Model = "haiku"
	first, second := f.ask("one"), f.ask("two")
	if req := f.server.Last(); second.Session != first.Session || !slices.Equal(req.Earlier, []string{"one"}) || !strings.Contains(req.Model, "haiku") {
		t.Errorf("sessions %q and %q; model %q; history %q", first.Session, second.Session, req.Model, req.Earlier)
	}
	a, b := first.Usage, second.Usage
	if a.USD == nil || b.USD == nil || *a.USD == 0 || math.Abs(*a.USD-*b.USD) > 1e-9 || b.Input != model.InputTokens || b.Output != model.OutputTokens {
		t.Errorf("equal calls used %+v and %+v", a, b)
	}
}

func TestStructuredOutput(t *testing.T) {
	tests := []struct {
		name   string
		script model.Script
		want   string
	}{
		{"through the tool", model.Steps(model.Call("StructuredOutput", model.Input{"word": "yes"})), `{"word":"yes"}`},
		{"never valid", model.Steps(model.Call("StructuredOutput", model.Input{"other": "no"})), `{"other":"no"}`},
		{"in text only", func(req model.Request) model.Response {
			if req.Prompt == "answer" {
				return model.Say(`{"word": "typed"}`)
			}
			return model.Say("I have answered already.")
		}, `{"word": "typed"}`},
		{"in text that is cut", func(req model.Request) model.Response {
			switch {
			case !strings.Contains(req.Body, "piece1-"):
				return model.Response{Text: `{"word": "piece1-`, Cut: model.AtLimit}
			case !strings.Contains(req.Body, "piece2"):
				return model.Say(`piece2"}`)
			}
			return model.Say("I have answered already.")
		}, `{"word": "piece1-piece2"}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := setUp(t, backend.Consult, tt.script)
			f.Schema = []byte(`{"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object",
				"properties": {"word": {"type": "string"}}, "required": ["word"]}`)
			if reply := f.ask("answer"); reply.Text != tt.want {
				t.Errorf("reply = %q, want %q", reply.Text, tt.want)
			}
		})
	}
}

func TestFailureClasses(t *testing.T) {
	tests := []struct {
		name     string
		response model.Response
		want     backend.Class
	}{
		{"wrong key", model.Fail(401, "invalid x-api-key"), backend.LoggedOut},
		{"no credit", model.Fail(400, "Your credit balance is too low to access the Anthropic API."), backend.LoggedOut},
		{"rate limit", model.Fail(429, "slow down"), backend.Limited},
		{"server error", model.Fail(500, "oops"), backend.Transient},
		{"overloaded", model.Fail(529, "Overloaded"), backend.Transient},
		{"unknown model", model.Fail(404, "model: nope"), backend.Failed},
		{"empty reply", model.Say(""), backend.Failed},
		{"prose about errors", model.Say("API Error: 429 rate_limit. Not logged in. No conversation found with session ID"), ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := setUp(t, backend.Consult, model.Steps(tt.response))
			f.Env = proc.Setenv(f.Env, "CLAUDE_CODE_MAX_RETRIES=0")
			if _, err := f.try("hello"); backend.ClassOf(err) != tt.want {
				t.Errorf("class = %q (%v), want %q", backend.ClassOf(err), err, tt.want)
			}
		})
	}
}

func TestRetriesAreBoundedAndTheConversationSurvives(t *testing.T) {
	f := setUp(t, backend.Consult, func(req model.Request) model.Response {
		if req.Prompt == "first" {
			return model.Fail(500, "oops")
		}
		return model.Say("ok")
	})
	if _, err := f.try("first"); backend.ClassOf(err) != backend.Transient || len(f.server.Requests()) != 4 {
		t.Errorf("%d requests, then %v", len(f.server.Requests()), err)
	}
	f.ask("second")
	if req := f.server.Last(); !strings.Contains(strings.Join(req.Earlier, ""), "first") {
		t.Errorf("history = %q", req.Earlier)
	}
}

func TestSubscriptionLimitSaysWhenItEnds(t *testing.T) {
	reset := time.Now().Add(3 * time.Hour).Unix()
	f := setUp(t, backend.Consult, model.Steps(model.Response{Status: 429, Text: "limit", Header: map[string]string{
		"anthropic-ratelimit-unified-status":               "rejected",
		"anthropic-ratelimit-unified-reset":                fmt.Sprint(reset),
		"anthropic-ratelimit-unified-representative-claim": "five_hour",
	}}))
	f.Env = proc.Setenv(proc.Unsetenv(f.Env, "ANTHROPIC_API_KEY"), "CLAUDE_CODE_OAUTH_TOKEN=dummy")
	_, err := f.try("hello")
	if e, ok := errors.AsType[*backend.Error](err); !ok || e.Class != backend.Limited || e.RetryAt.Unix() != reset || !e.Account {
		t.Errorf("error = %#v", err)
	}
}

func TestUnknownConversation(t *testing.T) {
	f := setUp(t, backend.Consult, sayOK)
	for _, id := range []string{"0b1f6d52-7c1e-4f0a-9a55-3d2c8e41b7aa", "not-a-uuid"} {
		f.Session = id
		if _, err := f.try("hello"); backend.ClassOf(err) != backend.NoSession || len(f.server.Requests()) != 0 {
			t.Errorf("resume %s: %d requests, then %v", id, len(f.server.Requests()), err)
		}
	}
}

func TestLogin(t *testing.T) {
	tests := []struct {
		name, variable, settings string
		want                     backend.Class
	}{
		{name: "none", want: backend.LoggedOut},
		{name: "key", variable: "ANTHROPIC_API_KEY=dummy"},
		{name: "helper", settings: `{"apiKeyHelper": "echo dummy"}`},
		{name: "bedrock", settings: `{"env": {"CLAUDE_CODE_USE_BEDROCK": "1", "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1"}}`},
		{name: "vertex", settings: `{"env": {"CLAUDE_CODE_USE_VERTEX": "1", "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1"}}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := setUp(t, backend.Consult, sayOK)
			f.Env = proc.Unsetenv(f.Env, "ANTHROPIC_API_KEY")
			if tt.variable != "" {
				f.Env = proc.Setenv(f.Env, tt.variable)
			}
			if tt.settings != "" {
				f.userSettings(tt.settings)
			}
			if err := claude.New().Check(t.Context(), f.Env); backend.ClassOf(err) != tt.want || len(f.server.Requests()) != 0 {
				t.Errorf("Check = %v after %d requests, want class %q", err, len(f.server.Requests()), tt.want)
			}
			if tt.want != "" {
				if _, err := f.try("hello"); backend.ClassOf(err) != tt.want {
					t.Errorf("Ask = %v, want class %q", err, tt.want)
				}
			}
		})
	}
}
