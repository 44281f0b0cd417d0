package github

import (
	"context"
	"slices"
	"time"
)

// Comments are read through GraphQL, which alone tells whether one is hidden and when it was edited.
const (
	commentFields = `id body author { login type: __typename } authorAssociation isMinimized ` +
		`createdAt publishedAt lastEditedAt`
	pageFields   = `pageInfo { hasNextPage endCursor }`
	commentsPage = `nodes { ` + commentFields + ` } ` + pageFields

	issueCommentsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on Issue {
  comments(first: 100, after: $after) { ` + commentsPage + ` } } } }`

	pullCommentsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
  comments(first: 100, after: $after) { ` + commentsPage + ` } } } }`

	reviewsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
  comments: reviews(first: 100, after: $after) { nodes { state submittedAt ` + commentFields + ` } ` + pageFields + ` }
  } } }`
)

type commentNode struct {
	ID, Body, AuthorAssociation string
	Author                      User
	IsMinimized                 bool
	CreatedAt, LastEditedAt     time.Time
	PublishedAt                 time.Time // a review's comment is created as a draft, which nobody else sees

	State       string // of a review, or of a comment in one
	SubmittedAt time.Time
}

func (n commentNode) comment() Comment {
	written := slices.MaxFunc([]time.Time{n.CreatedAt, n.PublishedAt, n.SubmittedAt, n.LastEditedAt}, time.Time.Compare)
	return Comment{
		Body: n.Body, User: n.Author, Association: n.AuthorAssociation,
		Hidden: n.IsMinimized, Written: written, state: n.State, node: n.ID,
	}
}

// commentsFrom returns the comments that the query lists for the node, from the cursor on.
func (c Client) commentsFrom(ctx context.Context, repo Repo, text string, from variables) ([]Comment, error) {
	type page struct {
		Node struct{ Comments connection[commentNode] }
	}
	var comments []Comment
	for more := true; more; {
		got, err := query[page](ctx, c, repo.Host, text, from)
		if err != nil {
			return nil, err
		}
		list := got.Node.Comments
		for _, node := range list.Nodes {
			comments = append(comments, node.comment())
		}
		from.After, more, err = list.next(from.After)
		if err != nil {
			return nil, err
		}
	}
	return comments, nil
}

// Comments returns the comments under an issue or a pull request, oldest first, without those of reviews.
func (c Client) Comments(ctx context.Context, repo Repo, issue Issue) ([]Comment, error) {
	text := issueCommentsQuery
	if issue.PullRequest != nil {
		text = pullCommentsQuery
	}
	return c.commentsFrom(ctx, repo, text, variables{ID: issue.NodeID})
}
