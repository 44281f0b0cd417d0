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
	notShown     = "text that GitHub does not show, such as HTML comments and alt text"
	afterLabel   = "what was written or edited after the label"
	wasAnswered  = "what an earlier round has answered"
)

// sieve lets only the author's and the collaborators' visible words into a task, and notes what it leaves out.
type sieve struct {
	canWrite func(github.Comment) bool // whether the one who wrote it can write to the repository
	label    *github.Labelled          // nil unless a label has started the action

	author   github.User
	answered []string            // the keys that our earlier reports name
	taken    []string            // the keys of the comments that were let through
	outsider bool                // something was let through from somebody who cannot write
	leftOut  map[string][]string // logins, by the reason
}

// sift leaves in the request what may become the task.
func (s *sieve) sift(r *request) {
	issue := &r.Issue
	s.author, s.leftOut = issue.User, map[string][]string{}
	if s.label != nil && (s.label.Title != issue.Title || s.label.Body != issue.Body) {
		issue.Title, issue.Body = s.label.Title, s.label.Body
		s.leaveOut(afterLabel, issue.User)
	}
	if title := visible.Plain(issue.Title); title != issue.Title {
		issue.Title = title
		s.leaveOut(notShown, issue.User)
	}
	if r.Source.IsPull() { // no report answers a comment on an issue
		s.readStamps(append([]github.Comment{issue.Comment}, r.Comments...))
	}
	issue.Body = issue.WithoutStamp()
	issue.Body = s.shown(issue.Comment)
	s.outsider = !s.canWrite(issue.Comment)
	r.Comments = s.each(slices.DeleteFunc(r.Comments, github.Comment.IsReport), conversation)
	r.Reviews = s.each(r.Reviews, inReview)
	for i, thread := range r.Threads {
		r.Threads[i].Comments = s.together(thread.Comments, inReview)
	}
	r.Threads = slices.DeleteFunc(r.Threads, func(t github.Thread) bool { return len(t.Comments) == 0 })
	for i, failure := range r.Failures { // a check prints what the pull request's code has it print
		r.Failures[i] = github.Failure{Name: visible.Plain(failure.Name), Output: visible.Plain(failure.Output)}
	}
	if r.Source.IsPull() {
		r.Source.Answers = s.taken
	}
}

// place is where a comment stands. A bot's review is feedback, while what bots say elsewhere is mostly news.
type place int

const (
	conversation place = iota
	inReview
)

// readStamps notes what earlier rounds have answered. A passer-by's stamp counts for nothing, or anybody could
// silence a reviewer. Nor does one that came after the label.
func (s *sieve) readStamps(texts []github.Comment) {
	for _, c := range texts {
		if keys := c.Answers(); len(keys) > 0 && s.isInsider(c) && !s.isLate(c) {
			s.answered = append(s.answered, keys...)
		}
	}
}

// each sifts comments that stand alone.
func (s *sieve) each(all []github.Comment, at place) (kept []github.Comment) {
	for _, c := range all {
		kept = append(kept, s.together([]github.Comment{c}, at)...)
	}
	return kept
}

// together sifts a thread. It is left out once all of it is answered, and a new reply brings all of it back.
func (s *sieve) together(thread []github.Comment, at place) (kept []github.Comment) {
	var keys []string
	for _, c := range thread {
		if reason := s.objection(c, at); reason != "" {
			s.leaveOut(reason, c.User)
			continue
		}
		key := c.Key()
		c.Body = s.shown(c)
		if c.Body != "" {
			kept, keys = append(kept, c), append(keys, key)
		}
	}
	if !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(s.answered, key) }) {
		for _, c := range kept {
			s.leaveOut(wasAnswered, c.User)
		}
		return nil
	}
	for _, c := range kept {
		s.outsider = s.outsider || !s.canWrite(c)
	}
	s.taken = append(s.taken, keys...)
	return kept
}

// isInsider reports whether the comment is the author's or a collaborator's.
func (s *sieve) isInsider(c github.Comment) bool {
	isAuthor := c.User == s.author && c.User.Login != "" // deleted accounts cannot be told apart
	return isAuthor || c.ByCollaborator() || s.canWrite(c)
}

func (s *sieve) isLate(c github.Comment) bool { return s.label != nil && c.Written.After(s.label.At) }

// objection returns why the comment is left out, or "".
func (s *sieve) objection(c github.Comment, at place) string {
	switch {
	case c.Hidden:
		return hiddenOnPage
	case c.User.IsBot() && at == conversation:
		return ofBot
	case !c.User.IsBot() && !s.isInsider(c):
		return ofPasserBy
	case s.isLate(c):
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
	for _, reason := range []string{ofPasserBy, ofBot, hiddenOnPage, notShown, afterLabel, wasAnswered} {
		if logins := s.leftOut[reason]; len(logins) > 0 {
			parts = append(parts, reason+" ("+render.Few(logins)+")")
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "left out of the task: " + strings.Join(parts, "; ")
}
