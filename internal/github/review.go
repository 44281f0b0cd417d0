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
	commentFields = `nodes { body author { login } } pageInfo { hasNextPage endCursor }`

	threadsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
  reviewThreads(first: 50, after: $after) {
    nodes { id isResolved isOutdated path line originalLine comments(first: 100) { ` + commentFields + ` } }
    pageInfo { hasNextPage endCursor }
  } } } }`

	commentsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequestReviewThread {
  comments(first: 100, after: $after) { ` + commentFields + ` } } } }`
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

type commentNode struct {
	Body   string
	Author User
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
	type page struct {
		Node struct{ Comments connection[commentNode] }
	}
	for list := thread.Comments; ; {
		for _, node := range list.Nodes {
			comments = append(comments, Comment{Body: node.Body, User: node.Author})
		}
		if !list.PageInfo.HasNextPage {
			return comments, nil
		}
		got, err := query[page](ctx, c, repo.Host, commentsQuery, variables{thread.ID, list.PageInfo.EndCursor})
		if err != nil {
			return nil, err
		}
		list = got.Node.Comments
	}
}

// Objections returns the text of each review that asks for changes, and that its author has not taken back.
func (c Client) Objections(ctx context.Context, repo Repo, number int) (standing []Comment, err error) {
	type review struct {
		Comment
		State string `json:"state"`
	}
	all, err := pages[[]review](ctx, c, repo.Host, repo.path("pulls/%d/reviews", number))
	for _, r := range slices.Concat(all...) {
		if r.State == "APPROVED" {
			standing = slices.DeleteFunc(standing, func(earlier Comment) bool { return earlier.User == r.User })
		} else if r.State == "CHANGES_REQUESTED" && r.Body != "" {
			standing = append(standing, r.Comment)
		}
	}
	return standing, err
}
