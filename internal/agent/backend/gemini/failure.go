package gemini

import (
	"cmp"
	"fmt"
	"strings"

	"agent-team/internal/agent/backend"
)

// The CLI's own exit codes. After an API error it exits with the HTTP status, modulo 256.
const (
	exitNoLogin  = 41
	exitBadInput = 42
)

// attempts is how often a request may fail. The CLI would go on for nearly four minutes, while another member could work.
const attempts = 2

// giveUp reads the CLI's log, which is all that shows a retry or a policy that was not loaded.
func (r *reader) giveUp(line string) bool {
	if r.allowed != nil && strings.Contains(line, "Policy file error in policy.toml") {
		r.abandoned = backend.Errorf(backend.Failed, "gemini did not load the policy that keeps a consult read-only").WithHint(versionHint)
		return true
	}
	rest, ok := strings.CutPrefix(line, fmt.Sprintf("Attempt %d failed", attempts))
	if !ok {
		return false
	}
	r.abandoned = backend.Errorf(backend.Transient, "gemini: %s", line)
	// Only the retry of a quota error has a colon here.
	if strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, " with status 429") || strings.HasPrefix(rest, " with 429") {
		r.abandoned.Throttle()
	}
	return true
}

// brokenStream is the CLI's error when the connection ends in the middle of a reply. It does not try again.
const brokenStream = "[API Error: terminated]"

const versionHint = "install the version of the Gemini CLI that docs/models.md names"

func (r *reader) End(stderr string) *backend.Error {
	switch {
	case r.breach != "":
		return backend.Errorf(backend.Failed, "gemini ran %s in a consult, so the call was ended; check the directory for changes", r.breach).
			WithHint(versionHint)
	case r.abandoned != nil:
		return r.abandoned
	case !r.result.Exists():
		return nil
	case r.result.Get("status").Str != "success" || r.problem != "":
		failure := backend.Errorf(backend.Failed, "gemini: %s", cmp.Or(r.result.Get("error.message").Str, r.problem, stderr))
		if strings.HasSuffix(r.result.Get("error.type").Str, "QuotaError") {
			failure.Class = backend.Limited
		}
		if r.result.Get("error.message").Str == brokenStream {
			failure.Class, failure.Message = backend.Transient, "gemini: the connection broke during the reply"
		}
		return failure
	case r.text.Len() == 0 && r.result.Get("stats.total_tokens").Int() == 0:
		failure := backend.Errorf(backend.Failed, "gemini gave an empty reply without asking the model, as it does when the conversation is too long")
		failure.TooLong()
		return failure
	case r.looped:
		return backend.Unfinished("gemini", "the model repeated itself")
	}
	if reason := r.finishes.cut(r.reply.Session, r.reply.Usage.Output); reason != "" {
		return backend.Unfinished("gemini", reason)
	}
	return nil
}

func (r *reader) classify(code int, failure *backend.Error) {
	// A signal gives a code over 128 too, but no result.
	is := func(status int) bool { return r.result.Exists() && code == status%256 }
	switch {
	case r.breach != "" || r.abandoned != nil:
	case code == exitBadInput && r.resumed && !r.began && strings.Contains(failure.Message, "Error resuming session"):
		*failure = *backend.Errorf(backend.NoSession, "gemini no longer has the conversation")
	case code == exitNoLogin || is(401) || is(402),
		is(400) && strings.Contains(failure.Message, "API_KEY_INVALID"): // the API's code for a wrong key
		failure.Class, failure.Hint = backend.LoggedOut, loginHint
	case is(429):
		failure.Class = backend.Limited // the CLI tries a throttled request again, so this is a quota
	case is(413), is(400) && strings.Contains(failure.Message, "exceeds the maximum number of tokens"):
		failure.TooLong()
	case is(500), is(502), is(503), is(504), is(529):
		failure.Class = backend.Transient
	case is(404):
		failure.Hint = "name a model that this account can use"
	}
}
