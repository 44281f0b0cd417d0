package claude

import (
	"cmp"
	"strings"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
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
	case r.apiError == "billing_error" || status == 402:
		failure.Class, failure.Hint = backend.LoggedOut, "add credit to the account, or "+loginHint
	case r.apiError == "oauth_org_not_allowed" || status == 400 && disabledOrganisation(said):
		failure.Class, failure.Hint = backend.LoggedOut, "renew the plan or ask its administrator, or use another account"
	case r.apiError == "authentication_failed" || status == 401:
		failure.Class, failure.Hint = backend.LoggedOut, r.account.loginHint()
		blameHelper(failure, stderr)
	case status == 400 && strings.HasPrefix(said, spendLimit):
		failure.Class, failure.Account = backend.Limited, true
		_, date, _ := strings.Cut(said, "regain access on ")
		reset, _ := time.Parse("2006-01-02 at 15:04 MST.", date) // other wording leaves the time unknown
		failure.ResetsAt(reset)
	case r.apiError == "rate_limit" || status == 429:
		r.describeLimit(failure)
	case r.apiError == "server_error" || status >= 500:
		failure.Class = backend.Transient
	case r.apiError == "model_not_found":
		failure.Hint = "name a model that this account can use, such as sonnet"
	case reason == "prompt_too_long" || reason == "blocking_limit" || status == 413:
		failure.TooLong()
	case strings.HasPrefix(reason, "aborted"):
		// Somebody else sent it SIGINT, after which it exits 0. Our own caller was not interrupted.
		failure.Message = "claude was interrupted before it replied"
	}
	return failure
}

// blameHelper names the cause when the CLI went on without the key that its helper did not give.
func blameHelper(failure *backend.Error, stderr string) {
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(line, keyHelper+" failed") {
			continue
		}
		failure.Message, failure.Hint = "claude: "+strings.TrimSpace(line), "mend the "+keyHelper+" in Claude Code's settings"
		if confine.Denial(line) != "" {
			failure.Hint = confine.Hint
		}
	}
}

// spendLimit starts the service's refusal at a monthly limit that the account's owner set. It has no code of its own.
const spendLimit = "API Error: 400 You have reached your specified "

// disabledOrganisation knows the CLI's wording for a key, and the service's for a login. Neither has a code.
func disabledOrganisation(said string) bool {
	return strings.HasPrefix(said, "Your ANTHROPIC_API_KEY belongs to a disabled organization") ||
		strings.HasPrefix(said, "API Error: 400 This organization has been disabled")
}

func (r *reader) describeLimit(failure *backend.Error) {
	reset, window := r.limit.Get("resetsAt").Int(), r.limit.Get("rateLimitType").Str
	// For a subscriber the CLI reports any 429 as a rejection, so only one that names a limit counts.
	if reset == 0 && window == "" {
		failure.Throttle()
		return
	}
	failure.Class = backend.Limited
	if reset > 0 {
		failure.ResetsAt(time.Unix(reset, 0))
	}
	// Other windows are named after the one model that they limit.
	failure.Account = window == "five_hour" || window == "seven_day"
}
