package github

import (
	"cmp"
	"context"
	"slices"
)

// Thread is a conversation about some lines of a pull request.
type Thread struct {
	Path     string
	Line     int  // 0 for one about the whole file
	Outdated bool // the lines have changed since, so Line is of an earlier commit
	Comments []Comment
}

const (
	threadsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
  reviewThreads(first: 50, after: $after) {
    nodes { id isResolved isOutdated path line originalLine comments(first: 100) { ` + commentsPage + ` } }
    pageInfo { hasNextPage endCursor }
  } } } }`

	commentsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequestReviewThread {
  comments(first: 100, after: $after) { ` + commentsPage + ` } } } }`
)

// connection is one page of a GraphQL list.
type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

type threadNode struct {
	ID, Path               string
	IsResolved, IsOutdated bool
	Line, OriginalLine     int
	Comments               connection[commentNode]
}

// Unresolved returns the pull request's threads that nobody has resolved, each with all its comments.
// Only GraphQL tells which those are.
func (c Client) Unresolved(ctx context.Context, repo Repo, p Pull) (threads []Thread, err error) {
	type page struct {
		Node struct{ ReviewThreads connection[threadNode] }
	}
	for after, more := "", true; more; {
		got, err := query[page](ctx, c, repo.Host, threadsQuery, variables{p.NodeID, after})
		if err != nil {
			return nil, err
		}
		list := got.Node.ReviewThreads
		after, more = list.PageInfo.EndCursor, list.PageInfo.HasNextPage
		for _, node := range list.Nodes {
			if node.IsResolved {
				continue
			}
			comments, err := c.commentsOf(ctx, repo, node)
			if err != nil {
				return nil, err
			}
			threads = append(threads, Thread{node.Path, cmp.Or(node.Line, node.OriginalLine), node.IsOutdated, comments})
		}
	}
	return threads, nil
}

func (c Client) commentsOf(ctx context.Context, repo Repo, thread threadNode) (comments []Comment, err error) {
	first := thread.Comments
	for _, node := range first.Nodes {
		comments = append(comments, node.comment())
	}
	if !first.PageInfo.HasNextPage {
		return comments, nil
	}
	rest, err := c.commentsFrom(ctx, repo, commentsQuery, variables{thread.ID, first.PageInfo.EndCursor})
	return append(comments, rest...), err
}

// Objections returns the text of each review that asks for changes, and that its author has not taken back.
func (c Client) Objections(ctx context.Context, repo Repo, p Pull) (standing []Comment, err error) {
	reviews, err := c.commentsFrom(ctx, repo, reviewsQuery, variables{ID: p.NodeID})
	for _, r := range reviews {
		if r.state == "APPROVED" {
			standing = slices.DeleteFunc(standing, func(earlier Comment) bool { return earlier.User == r.User })
		} else if r.state == "CHANGES_REQUESTED" && r.Body != "" {
			standing = append(standing, r)
		}
	}
	return standing, err
}
