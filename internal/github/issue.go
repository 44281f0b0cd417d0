package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"
)

// Comment is what one person wrote.
type Comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	User User   `json:"user"`

	Association string    `json:"author_association"` // what the user is to the repository
	Hidden      bool      `json:"-"`                  // somebody has hidden it, as spam or as outdated
	Written     time.Time `json:"-"`                  // or last edited

	state string // of a review, or of a comment in one
	node  string // its id in GraphQL
}

// User is an account.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// String is the login, or what GitHub shows for an account that was deleted.
func (u User) String() string { return cmp.Or(u.Login, "ghost") }

// Issue is an issue, or the part that a pull request has in common with one.
type Issue struct {
	Comment
	NodeID      string    `json:"node_id"`
	Title       string    `json:"title"`
	URL         string    `json:"html_url"`
	State       string    `json:"state"`
	PullRequest *struct{} `json:"pull_request"` // nil for an issue
}

// Issue reads the issue or the pull request with this number.
func (c Client) Issue(ctx context.Context, repo Repo, number int) (Issue, error) {
	issue, err := call[Issue](ctx, c, repo.Host, http.MethodGet, repo.path("issues/%d", number), nil)
	if err == nil && issue.NodeID == "" {
		err = unreadable()
	}
	if err != nil {
		return issue, fmt.Errorf("read %s#%d: %w", repo.Name, number, err)
	}
	return issue, nil
}

type commentText struct {
	Body string `json:"body"`
}

// Say adds a comment to an issue or a pull request or, given an earlier one's id, rewrites that. It returns the id.
func (c Client) Say(ctx context.Context, repo Repo, number int, earlier int64, text string) (int64, error) {
	method, path := http.MethodPost, repo.path("issues/%d/comments", number)
	if earlier != 0 {
		method, path = http.MethodPatch, repo.path("issues/comments/%d", earlier)
	}
	comment, err := call[Comment](ctx, c, repo.Host, method, path, commentText{text})
	if earlier != 0 && isDenied(err) { // somebody has deleted it
		return c.Say(ctx, repo, number, 0, text)
	}
	if err == nil && comment.ID == 0 {
		err = unreadable()
	}
	return comment.ID, err
}
