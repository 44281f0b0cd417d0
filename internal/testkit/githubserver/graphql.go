package githubserver

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Thread is a review thread.
type Thread struct {
	Path         string   `json:"path"`
	Line         *int     `json:"line"` // nil once it is outdated
	OriginalLine int      `json:"original_line"`
	Resolved     bool     `json:"resolved"`
	Comments     []string `json:"comments"`
}

// graphql knows a query by the field that it asks for.
func (s *Server) graphql(x exchange) any {
	var request struct {
		Query     string
		Variables struct{ ID, After string }
	}
	s.check(json.NewDecoder(x.Body).Decode(&request))
	var pull, thread int
	_, _ = fmt.Sscanf(request.Variables.ID, "PR_%d_%d", &pull, &thread) // a pull request's has no second number
	after := request.Variables.After
	var data object
	switch query := request.Query; {
	case strings.Contains(query, "defaultBranchRef"):
		data = object{"repository": object{"url": URL, "defaultBranchRef": object{"name": "main"}}}
	case strings.Contains(query, "convertPullRequestToDraft"):
		x.state.Issues[pull-1].Draft = true
		data = object{"convertPullRequestToDraft": object{"pullRequest": object{"isDraft": true}}}
	case strings.Contains(query, "reviewThreads"):
		var nodes []object
		for n, t := range x.state.Issues[pull-1].Threads {
			nodes = append(nodes, object{
				"id": fmt.Sprintf("PR_%d_%d", pull, n), "isResolved": t.Resolved, "isOutdated": t.Line == nil,
				"path": t.Path, "line": t.Line, "originalLine": t.OriginalLine, "comments": t.comments(""),
			})
		}
		data = object{"node": object{"reviewThreads": connection(nodes, after)}}
	case strings.Contains(query, "PullRequestReviewThread"):
		data = object{"node": object{"comments": x.state.Issues[pull-1].Threads[thread].comments(after)}}
	default:
		return object{"errors": []object{{"message": "the scripted server does not know this query"}}}
	}
	return object{"data": data}
}

func (t Thread) comments(after string) object {
	var nodes []object
	for _, body := range t.Comments {
		nodes = append(nodes, object{"body": body, "author": User{"reviewer"}})
	}
	return connection(nodes, after)
}

func connection(all []object, after string) object {
	from, _ := strconv.Atoi(after)
	to := min(from+pageSize, len(all))
	return object{"nodes": all[from:to], "pageInfo": object{"hasNextPage": to < len(all), "endCursor": strconv.Itoa(to)}}
}
