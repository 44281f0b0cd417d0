package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
)

// How many characters GitHub takes.
const (
	MaxTitle = 256
	MaxBody  = 65536 // of a description or a comment
)

// Pull is a pull request.
type Pull struct {
	Number int    `json:"number"`
	NodeID string `json:"node_id"`
	URL    string `json:"html_url"`
	State  string `json:"state"` // open or closed
	Draft  bool   `json:"draft"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	Base   struct {
		Ref string `json:"ref"`
	} `json:"base"`
	Head struct {
		Ref  string `json:"ref"`
		Repo *struct {
			Name     string `json:"full_name"`
			CloneURL string `json:"clone_url"`
		} `json:"repo"` // nil once a fork is deleted
	} `json:"head"`
}

// Pull reads the pull request with this number.
func (c Client) Pull(ctx context.Context, repo Repo, number int) (Pull, error) {
	return c.callPull(ctx, repo, http.MethodGet, repo.path("pulls/%d", number), nil)
}

// callPull makes a request that is answered with a pull request.
func (c Client) callPull(ctx context.Context, repo Repo, method, path string, body any) (Pull, error) {
	pull, err := call[Pull](ctx, c, repo.Host, method, path, body)
	if err == nil && pull.Number == 0 {
		err = unreadable()
	}
	return pull, err
}

// PullOf returns the open pull request of head, which is OWNER:BRANCH, or one with the number 0.
func (c Client) PullOf(ctx context.Context, repo Repo, head string) (Pull, error) {
	path := repo.path("pulls?state=open&head=%s", url.QueryEscape(head))
	open, err := call[[]Pull](ctx, c, repo.Host, http.MethodGet, path, nil)
	if err != nil || len(open) == 0 {
		return Pull{}, err
	}
	return open[0], nil
}

// Proposal is what a pull request is opened or edited with. An edit leaves what is empty as it is.
type Proposal struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	Head  string `json:"head,omitempty"` // OWNER:BRANCH
	Base  string `json:"base,omitempty"`
	Draft bool   `json:"draft,omitempty"`

	HeadRepo string `json:"head_repo,omitempty"` // OWNER/NAME, which GitHub needs for a fork with its parent's owner
}

// Open opens a pull request.
func (c Client) Open(ctx context.Context, repo Repo, p Proposal) (Pull, error) {
	return c.callPull(ctx, repo, http.MethodPost, repo.path("pulls"), p)
}

// Edit changes a pull request's title, description or base.
func (c Client) Edit(ctx context.Context, repo Repo, number int, p Proposal) (Pull, error) {
	return c.callPull(ctx, repo, http.MethodPatch, repo.path("pulls/%d", number), p)
}

const toDraft = `mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { pullRequest { isDraft } } }`

// MakeDraft takes a pull request back to being a draft.
func (c Client) MakeDraft(ctx context.Context, repo Repo, p Pull) error {
	_, err := query[struct{}](ctx, c, repo.Host, toDraft, variables{ID: p.NodeID})
	return err
}

// variables are those of every GraphQL query here.
type variables struct {
	ID    string `json:"id,omitempty"`
	After string `json:"after,omitempty"` // the cursor of the page before
	Owner string `json:"owner,omitempty"`
	Name  string `json:"name,omitempty"`
}

func query[T any](ctx context.Context, c Client, host, text string, v variables) (none T, _ error) {
	type request struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}
	answer, err := call[struct{ Data *T }](ctx, c, host, http.MethodPost, "graphql", request{text, v})
	if answer.Data == nil {
		return none, cmp.Or(err, unreadable())
	}
	return *answer.Data, err
}
