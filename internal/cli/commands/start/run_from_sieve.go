package start

import (
	"slices"
	"strings"

	"agent-team/internal/github"
	"agent-team/internal/github/visible"
	"agent-team/internal/render"
)

// Why a text is no part of the task. Each is followed by whose text it was.
const (
	ofPasserBy   = "comments by others than the author and collaborators"
	ofBot        = "comments by bots"
	hiddenOnPage = "comments that are hidden on GitHub"
	notShown     = "text that GitHub does not show, such as HTML comments"
	afterLabel   = "what was written or edited after the label"
)

// sieve lets only the author's and the collaborators' visible words into a task, and notes what it leaves out.
type sieve struct {
	canWrite func(github.Comment) bool // whether the one who wrote it can write to the repository
	label    *github.Labelled          // nil unless a label has started the action

	author   github.User
	botsToo  bool                // the user has asked for a pull request's reviews, whoever made them
	outsider bool                // something was let through from somebody who cannot write
	leftOut  map[string][]string // logins, by the reason
}

// sift leaves in the request what may become the task.
func (s *sieve) sift(r *request) {
	issue := &r.Issue
	s.author, s.botsToo, s.leftOut = issue.User, issue.PullRequest != nil, map[string][]string{}
	if s.label != nil && (s.label.Title != issue.Title || s.label.Body != issue.Body) {
		issue.Title, issue.Body = s.label.Title, s.label.Body
		s.leaveOut(afterLabel, issue.User)
	}
	if title := visible.Plain(issue.Title); title != issue.Title {
		issue.Title = title
		s.leaveOut(notShown, issue.User)
	}
	issue.Body = s.shown(issue.Comment)
	s.outsider = !s.canWrite(issue.Comment)
	r.Comments = s.comments(r.Comments)
	for i, thread := range r.Threads {
		r.Threads[i].Comments = s.comments(thread.Comments)
	}
	r.Threads = slices.DeleteFunc(r.Threads, func(t github.Thread) bool { return len(t.Comments) == 0 })
}

func (s *sieve) comments(all []github.Comment) (kept []github.Comment) {
	for _, c := range all {
		if reason := s.objection(c); reason != "" {
			s.leaveOut(reason, c.User)
			continue
		}
		c.Body = s.shown(c)
		if c.Body != "" {
			kept = append(kept, c)
			s.outsider = s.outsider || !s.canWrite(c)
		}
	}
	return kept
}

// objection returns why the comment is left out, or "".
func (s *sieve) objection(c github.Comment) string {
	isAuthor := c.User == s.author && c.User.Login != "" // deleted accounts cannot be told apart
	switch {
	case c.Hidden:
		return hiddenOnPage
	case c.User.IsBot() && !s.botsToo:
		return ofBot
	case !c.User.IsBot() && !isAuthor && !c.ByCollaborator() && !s.canWrite(c):
		return ofPasserBy
	case s.label != nil && c.Written.After(s.label.At):
		return afterLabel
	}
	return ""
}

func (s *sieve) shown(c github.Comment) string {
	text, cut := visible.Markdown(c.Body)
	if cut {
		s.leaveOut(notShown, c.User)
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

func (s *sieve) leaveOut(reason string, of github.User) {
	if !slices.Contains(s.leftOut[reason], of.String()) {
		s.leftOut[reason] = append(s.leftOut[reason], of.String())
	}
}

// account says what was left out, or is "".
func (s *sieve) account() string {
	var parts []string
	for _, reason := range []string{ofPasserBy, ofBot, hiddenOnPage, notShown, afterLabel} {
		if logins := s.leftOut[reason]; len(logins) > 0 {
			parts = append(parts, reason+" ("+render.Few(logins)+")")
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "left out of the task: " + strings.Join(parts, "; ")
}
