package githubserver

import (
	"cmp"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// invalid is GitHub's answer to a request that breaks a rule.
func invalid(format string, args ...any) refusal {
	details := []object{{"code": "custom", "message": fmt.Sprintf(format, args...)}}
	return refusal{status: http.StatusUnprocessableEntity, Message: "Validation Failed", Errors: details}
}

// checkText returns the refusal of a title or a body that is too long, or nil.
func checkText(title, body string) any {
	switch {
	case utf8.RuneCountInString(title) > 256:
		return invalid("title is too long (maximum is 256 characters)")
	case utf8.RuneCountInString(body) > 65536:
		return invalid("body is too long (maximum is 65536 characters)")
	}
	return nil
}

// checkPull returns the refusal of a pull request that is opened or edited to be this one, or nil.
func (s *Server) checkPull(pull Issue) any {
	owner, branch, _ := strings.Cut(pull.Head, ":")
	head := s.gitIn(cmp.Or(pull.HeadRepo, owner+"/app"), "rev-parse", "--verify", branch)
	base := s.git("acme", "rev-parse", "--verify", pull.Base)
	switch {
	case pull.Title == "":
		return invalid("title is missing")
	case head == "":
		return invalid("head is invalid")
	case base == "":
		return invalid("base is invalid")
	case s.git("acme", "merge-base", base, head) == head:
		return invalid("No commits between %s and %s", pull.Base, branch)
	}
	return checkText(pull.Title, pull.Body)
}

// git returns what git prints in the owner's repository, or "" if it fails.
func (s *Server) git(owner string, args ...string) string { return s.gitIn(owner+"/app", args...) }

// gitIn is git for any OWNER/NAME.
func (s *Server) gitIn(repo string, args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Env = []string{"HOME=" + s.dir, "GIT_DIR=" + filepath.Join(s.dir, repo+".git")}
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

// checkReviews fails the test whose state has a review that GitHub would not have taken.
func (s *Server) checkReviews(state State) {
	for _, pull := range state.Issues {
		for _, review := range pull.Reviews {
			isOwn := review.User != nil && review.User.Login == cmp.Or(pull.Author, reporter)
			if isOwn && (review.State == "APPROVED" || review.State == "CHANGES_REQUESTED") {
				s.t.Errorf("nobody can approve or request changes on their own pull request, as %s does", review.User.Login)
			}
		}
	}
}

var (
	code     = regexp.MustCompile("(?s)```.*?```|`[^`]*`|<code>.*?</code>|<!--.*?-->")
	mentions = regexp.MustCompile(`\B@([A-Za-z0-9-]+)`)
	closings = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix|fixe[sd]|resolve[sd]?):?\s+(?:acme/app)?#(\d+)`)
)

// notify notes whom the Markdown mentions.
func (s *State) notify(markdown string) {
	s.Notified = append(s.Notified, captured(mentions, code.ReplaceAllString(markdown, " "))...)
}

// link notes what merging the pull request would close, by its description and by its commits' messages.
// Only a merge into the default branch closes anything.
func (s *Server) link(pull *Issue) {
	pull.Closes = nil
	if pull.Base == "main" {
		owner, branch, _ := strings.Cut(pull.Head, ":")
		messages := s.git(owner, "log", "--format=%B", "main.."+branch)
		pull.Closes = captured(closings, code.ReplaceAllString(pull.Body, " ")+"\n"+messages)
	}
}

func captured(pattern *regexp.Regexp, text string) (all []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return slices.Compact(all)
}
