package github

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// ghLoggedOut is gh's exit status when it has no login.
const ghLoggedOut = 4

var errRateLimit = errors.New("GitHub's rate limit is reached")

// deniedError is GitHub's answer that this login may not have the thing, or that it is not there.
// Unlike a rate limit or an outage, it would be the same the next time.
type deniedError struct{ said string }

func (e *deniedError) Error() string { return "gh: " + e.said }

func isDenied(err error) bool {
	_, denied := errors.AsType[*deniedError](err)
	return denied
}

// refusal explains why gh has failed. out is what it printed, which is GitHub's answer if there was one.
// gh has one exit status for nearly every cause, so only its words tell them apart.
func refusal(exit *proc.ExitError, out []byte) error {
	said := strings.TrimPrefix(exit.Stderr, "gh: ")
	var answer struct{ Errors []struct{ Message string } }
	_ = json.Unmarshal(out, &answer) // an answer of another shape adds nothing
	for _, detail := range answer.Errors {
		if !strings.Contains(said, detail.Message) {
			said += ": " + detail.Message
		}
	}
	said = sanitize.Line(said, 500)
	says := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(said) }
	switch {
	case exit.Code == ghLoggedOut || says(`HTTP 401`):
		return fail.Usage("gh is not logged in, or its login has expired").Hint("log in: gh auth login")
	case says(`(?i)rate limit|HTTP 429`):
		return fail.New(fail.Failed, "%w: %s", errRateLimit, said).
			Hint("wait, and give the command again; to see for how long: gh api rate_limit")
	case says(`HTTP (403|404|410)`):
		return fail.New(fail.Failed, "%w", &deniedError{said}).Hint("see whom gh is logged in as: gh auth status")
	case says(`HTTP 422`): // the details say what is wrong with the request
		return fail.New(fail.Failed, "gh: %s", said)
	case says(`HTTP 5\d\d|error connecting|dial tcp|connection re|EOF|unexpected end of JSON`):
		return unanswered("gh: %s", said)
	}
	return fail.New(fail.Failed, "gh: %s", said).Hint("see whom gh is logged in as: gh auth status")
}

// unanswered is the error for a fault of GitHub's, or of the way there.
func unanswered(format string, args ...any) error {
	return fail.New(fail.Failed, format, args...).Hint("check your network and proxy, and give the command again")
}

// unreadable is the error for an answer that GitHub calls a success, and that lacks what was asked for.
func unreadable() error { return unanswered("GitHub's answer is empty or incomplete") }
