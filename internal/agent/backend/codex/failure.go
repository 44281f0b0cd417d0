package codex

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
)

func (r *reader) End(stderr string) *backend.Error {
	// Only a CLI that never began the thread can mean these: later, stderr may quote a command.
	switch {
	case r.failed != "":
		return classify(r.failed, time.Now())
	case !r.started && strings.Contains(stderr, "no rollout found"):
		return backend.Errorf(backend.NoSession, "codex no longer has the conversation")
	case !r.started && strings.Contains(stderr, "already has an active writer"):
		return backend.Errorf(backend.Transient, "another codex process has the conversation open")
	}
	return nil
}

// classify reads the message of a turn.failed event, which has no code. Only the start of it is Codex's
// own wording: the rest, or all of it after a 400, is the service's, and may quote the prompt.
func classify(message string, now time.Time) *backend.Error {
	failure := backend.Errorf(backend.Failed, "codex: %s", message)
	message = strings.ReplaceAll(message, "’", "'")
	starts := func(pattern string) bool { return regexp.MustCompile(`^(?:` + pattern + `)`).MatchString(message) }

	switch status := httpStatus(message); {
	case status == 401 || starts(`Your access token could not be refreshed`):
		failure.Class, failure.Hint = backend.LoggedOut, loginHint+" (CODEX_API_KEY, when set, is used instead)"
	case starts(`Missing environment variable`):
		failure.Class, failure.Hint = backend.LoggedOut, "set the key of the provider that Codex's config.toml names"
	case status == 402 || starts(`Quota exceeded|Your workspace is out of credits|To use Codex with your ChatGPT plan`):
		failure.Class, failure.Hint = backend.LoggedOut, "add credit to the account, or "+loginHint
	case starts(`You've hit your usage limit`):
		failure.Class, failure.Account = backend.Limited, !starts(`You've hit your usage limit for `)
		failure.ResetsAt(resetTime(message, now))
	case starts(`You hit your spend cap`):
		failure.Class, failure.Account, failure.Hint = backend.Limited, true, "have the workspace's owner raise the cap"
	case status == 429 || starts(`(?i)rate limit`):
		failure.Throttle()
	case status >= 500 || starts(`We're currently experiencing high demand|Selected model is at capacity|stream disconnected|Connection failed|request timed out`):
		failure.Class = backend.Transient
	case starts(`Codex ran out of room`) || status == 413 || overflows(message):
		failure.TooLong()
	}
	return failure
}

// overflows reads the body of a 400, which Codex passes on as it is. The second name is llama.cpp's.
func overflows(message string) bool {
	problem := gjson.Get(message, "error")
	return problem.Get("code").Str == "context_length_exceeded" || problem.Get("type").Str == "exceed_context_size_error"
}

func httpStatus(message string) int {
	match := regexp.MustCompile(`^(?:unexpected status|exceeded retry limit, last status:) (\d{3})`).FindStringSubmatch(message)
	if match == nil {
		return 0
	}
	status, _ := strconv.Atoi(match[1])
	return status
}

// resetTime reads "try again at 1:32 PM" or "at Jan 1st, 2027 12:02 PM", both in local time.
// Codex drops the seconds, so the answer is the end of that minute.
func resetTime(message string, now time.Time) time.Time {
	match := regexp.MustCompile(`[Tt]ry again at (?:(\w+ \d+)\w\w, (\d+) )?(\d+:\d\d [AP]M)`).FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	day := match[1] + " " + match[2]
	if match[1] == "" {
		day = now.Format("Jan 2 2006")
	}
	at, err := time.ParseInLocation("Jan 2 2006 3:04 PM", day+" "+match[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute)
}
