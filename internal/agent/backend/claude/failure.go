package claude

import (
	"cmp"
	"strings"
	"time"

	"agent-team/internal/agent/backend"
)

func (r *reader) End(stderr string) *backend.Error {
	// Only a CLI that never began the turn can mean it: later, stderr may quote a hook or a tool.
	unknown := strings.Contains(stderr, "No conversation found with session ID") || strings.Contains(stderr, "--resume requires a valid session ID")
	if unknown && r.resumed && r.dir == "" {
		return backend.Errorf(backend.NoSession, "claude no longer has the conversation")
	}
	if !r.failed.Exists() {
		return nil
	}
	var problems []string
	for _, problem := range r.failed.Get("errors").Array() {
		problems = append(problems, problem.String())
	}
	reason := r.failed.Get("terminal_reason").Str
	said := cmp.Or(r.failed.Get("result").Str, strings.Join(problems, "; "), reason, r.failed.Get("subtype").Str)
	failure := backend.Errorf(backend.Failed, "claude: %s", said)

	switch status := r.failed.Get("api_error_status").Int(); {
	case r.apiError == "billing_error":
		failure.Class, failure.Hint = backend.LoggedOut, "add credit to the account, or "+loginHint
	case r.apiError == "authentication_failed" || status == 401:
		failure.Class, failure.Hint = backend.LoggedOut, loginHint+" (ANTHROPIC_API_KEY, when set, is used instead)"
	case r.apiError == "rate_limit" || status == 429:
		r.describeLimit(failure)
	case r.apiError == "server_error" || status >= 500:
		failure.Class = backend.Transient
	case r.apiError == "model_not_found":
		failure.Hint = "name a model that this account can use, such as sonnet"
	case reason == "prompt_too_long" || reason == "blocking_limit":
		failure.Hint = "send less, or start a new conversation"
	case strings.HasPrefix(reason, "aborted"):
		// Somebody else sent it SIGINT, after which it exits 0. Our own caller was not interrupted.
		failure.Message = "claude was interrupted before it replied"
	}
	return failure
}

func (r *reader) describeLimit(failure *backend.Error) {
	failure.Class = backend.Limited
	if reset := r.limit.Get("resetsAt").Int(); reset > 0 {
		failure.ResetsAt(time.Unix(reset, 0))
	}
	// Other windows are named after the one model that they limit.
	window := r.limit.Get("rateLimitType").Str
	failure.Account = window == "five_hour" || window == "seven_day"
}
