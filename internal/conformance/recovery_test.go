package conformance

import (
	"strings"
	"sync/atomic"
	"testing"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestRunWaitsOutABusyService(t *testing.T) {
	for name, status := range map[string]int{"throttled": 429, "overloaded": 529} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var asked atomic.Int32
			u := named("claude").real(t, func(req model.Request) model.Response {
				if asked.Add(1) <= 4 {
					return refusing(status)(req)
				}
				return pass
			})
			u.subscribe()
			u.commit()
			u.judges(u.wrapper.invoke(), "echo new >file")
			u.wantIn(u.done(), name, "asking judge again in 2")
		})
	}
}

func TestAccountThatCannotPay(t *testing.T) {
	limit := func(kind string) model.Response {
		response := model.Fail(429, `{"type": "usage_limit_reached"}`)
		response.Header = map[string]string{"x-codex-rate-limit-reached-type": kind}
		return response
	}
	tests := []struct {
		name, wrapper string
		answer        model.Response
		code          int
	}{
		{"a lapsed plan", "claude", model.Fail(403, "OAuth authentication is currently not allowed for this organization."), 77},
		{"a disabled organisation", "claude", model.Fail(400, "This organization has been disabled."), 77},
		{"a gateway's bill", "claude", model.Fail(402, "pay first"), 77},
		{"a spend limit", "claude", model.Fail(400, "You have reached your specified API usage limits. You will regain access on 2099-01-01 at 00:00 UTC."), 75},
		{"no credits", "codex", limit("workspace_member_credits_depleted"), 77},
		{"a spend cap", "codex", limit("workspace_owner_usage_limit_reached"), 75},
		{"a plan without Codex", "codex", model.Fail(429, `{"type": "usage_not_included"}`), 77},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			u := named(tt.wrapper).real(t, model.Steps(tt.answer))
			u.setenv("CLAUDE_CODE_MAX_RETRIES=0")
			if got := u.run("hi"); got.code != tt.code || !strings.Contains(got.stderr, "hint:") {
				t.Errorf("got %+v, want exit %d and a hint", got, tt.code)
			}
		})
	}
}

// overflow is how each service refuses a conversation that is too long. Grok and OpenCode summarise one by themselves.
var overflow = map[string]model.Response{
	"claude": model.Fail(400, "prompt is too long: 250000 tokens > 200000 maximum"),
	"codex":  model.Fail(400, `{"code": "context_length_exceeded", "message": "too long"}`),
	"gemini": model.Fail(400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."),
}

func TestWrapperNamesTheWayOutOfALongConversation(t *testing.T) {
	for name, refusal := range overflow {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := named(name).real(t, model.Steps(refusal))
			u.wantIn(u.fails(1, "failed", "hi").stderr, "--new")
		})
	}
}

func TestRunStartsAfreshAfterALongConversation(t *testing.T) {
	t.Parallel()
	w := named("claude")
	u := w.real(t, func(req model.Request) model.Response {
		if strings.Contains(req.Body, "FIRST-HALF") {
			return overflow["claude"]
		}
		if strings.Contains(req.Prompt, "This work was begun already") {
			return model.Steps(w.run("echo second >>file"), pass)(req)
		}
		return w.run("echo first >file; echo FIRST-HALF")
	})
	u.commit()
	u.works(w.invoke())
	u.wantIn(u.done(), "maker starts a new conversation")
	u.wantIn(u.last().Prompt, "Change something")
	u.wantIn(u.team("diff").stdout, "+first\n+second")
}

func TestOldCLIIsRefusedBeforeAnyCall(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.user(t, testkit.Script(t, `[ "$1" = --version ] && echo 0.0.9 && exit; echo "error: unknown option '--new-flag'" >&2; exit 1`))
		u.setenv("GEMINI_API_KEY=dummy", "XAI_API_KEY=dummy")
		if w.name != "acp" { // which is given no flags
			u.wantIn(u.fails(127, "not_installed", "hi").stderr, "needs an update", "npm install -g "+catalog.Named(w.name).Package)
		}
		if oldest := catalog.Named(w.name).Oldest; oldest != "" {
			u.commit()
			u.judges(w.invoke(), "echo new >file")
			got := u.quick()
			if u.wantIn(got.stderr, "0.0.9 is too old: update it to "+oldest); got.code != 2 {
				t.Errorf("the run began: %+v", got)
			}
		}
	})
}
