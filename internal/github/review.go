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
	threadPage = `nodes { state ` + commentFields + ` } ` + pageFields

	threadsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
  reviewThreads(first: 50, after: $after) {
    nodes { id isResolved isOutdated path line originalLine comments(first: 100) { ` + threadPage + ` } }
    pageInfo { hasNextPage endCursor }
  } } } }`

	commentsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequestReviewThread {
  comments(first: 100, after: $after) { ` + threadPage + ` } } } }`
)

// connection is one page of a GraphQL list.
type connection[T any] struct {
	Nodes    []T
	PageInfo *struct {
		HasNextPage bool
		EndCursor   string
	}
}

// next returns the cursor of the page that follows, given the one with which this page was asked for.
func (c connection[T]) next(after string) (cursor string, more bool, err error) {
	info := c.PageInfo
	if info == nil || info.HasNextPage && (info.EndCursor == "" || info.EndCursor == after) {
		return "", false, unreadable()
	}
	return info.EndCursor, info.HasNextPage, nil
}

type threadNode struct {
	ID, Path               string
	IsResolved, IsOutdated bool
	Line, OriginalLine     int
	Comments               connection[commentNode]
}

// Unresolved returns the pull request's threads that nobody has resolved, each with its submitted comments.
// Only GraphQL tells which those are.
func (c Client) Unresolved(ctx context.Context, repo Repo, p Pull) (threads []Thread, err error) {
	type page struct {
		Node struct{ ReviewThreads connection[threadNode] }
	}
	for after, more := "", true; more; {
		got, err := query[page](ctx, c, repo.Host, threadsQuery, variables{ID: p.NodeID, After: after})
		if err != nil {
			return nil, err
		}
		list := got.Node.ReviewThreads
		after, more, err = list.next(after)
		if err != nil {
			return nil, err
		}
		for _, node := range list.Nodes {
			if node.IsResolved {
				continue
			}
			comments, err := c.commentsOf(ctx, repo, node)
			if err != nil {
				return nil, err
			}
			// GitHub shows the login its own drafts, which nobody else can see yet.
			comments = slices.DeleteFunc(comments, func(c Comment) bool { return c.state == pending })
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
	after, more, err := first.next("")
	if !more {
		return comments, err
	}
	rest, err := c.commentsFrom(ctx, repo, commentsQuery, variables{ID: thread.ID, After: after})
	return append(comments, rest...), err
}

// The states of a review. The other is that of one that was dismissed.
const (
	pending          = "PENDING" // a draft, or a comment in one
	commented        = "COMMENTED"
	approved         = "APPROVED"
	changesRequested = "CHANGES_REQUESTED"
)

// Reviews returns the text of each review, whatever its verdict: GitHub lets nobody request changes on their own
// pull request. It leaves out a request for changes whose author has approved since.
func (c Client) Reviews(ctx context.Context, repo Repo, p Pull) (standing []Comment, err error) {
	reviews, err := c.commentsFrom(ctx, repo, reviewsQuery, variables{ID: p.NodeID})
	for _, r := range reviews {
		if r.state == approved {
			standing = slices.DeleteFunc(standing, func(earlier Comment) bool {
				return earlier.User == r.User && earlier.state == changesRequested
			})
		}
		if r.Body != "" && slices.Contains([]string{commented, approved, changesRequested}, r.state) {
			standing = append(standing, r)
		}
	}
	return standing, err
}
