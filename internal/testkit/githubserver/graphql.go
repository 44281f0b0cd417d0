package githubserver

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Thread is a review thread.
type Thread struct {
	Path         string    `json:"path"`
	Line         *int      `json:"line"` // nil once it is outdated
	OriginalLine int       `json:"original_line"`
	Resolved     bool      `json:"resolved"`
	Comments     []Comment `json:"comments"`
}

// graphql knows a query by the field that it asks for.
func (s *Server) graphql(x exchange) any {
	var request struct {
		Query     string
		Variables struct{ ID, After, Owner, Name string }
	}
	s.check(json.NewDecoder(x.Body).Decode(&request))
	var pull, thread int
	_, _ = fmt.Sscanf(request.Variables.ID, "N_%d_%d", &pull, &thread) // only a thread's has a second number
	after := request.Variables.After
	var data object
	switch query := request.Query; {
	case strings.Contains(query, "defaultBranchRef"):
		url := "http://github.localhost/" + request.Variables.Owner + "/" + request.Variables.Name
		data = object{"repository": object{"url": url, "defaultBranchRef": object{"name": "main"}}}
	case strings.Contains(query, "pullRequestTemplates"):
		templates := s.templates(request.Variables.Owner, request.Variables.Name)
		data = object{"repository": object{"pullRequestTemplates": templates}}
	case strings.Contains(query, "convertPullRequestToDraft"):
		x.state.Issues[pull-1].Draft = true
		data = object{"convertPullRequestToDraft": object{"pullRequest": object{"isDraft": true}}}
	case strings.Contains(query, "reviewThreads"):
		var nodes []object
		for n, t := range x.state.Issues[pull-1].Threads {
			nodes = append(nodes, object{
				"id": fmt.Sprintf("N_%d_%d", pull, n), "isResolved": t.Resolved, "isOutdated": t.Line == nil,
				"path": t.Path, "line": t.Line, "originalLine": t.OriginalLine,
				"comments": x.state.comments(t.Comments, ""),
			})
		}
		data = object{"node": object{"reviewThreads": connection(nodes, after)}}
	case strings.Contains(query, "PullRequestReviewThread"):
		all := x.state.Issues[pull-1].Threads[thread].Comments
		data = object{"node": object{"comments": x.state.comments(all, after)}}
	case strings.Contains(query, "comments: reviews("):
		data = object{"node": object{"comments": x.state.comments(x.state.Issues[pull-1].Reviews, after)}}
	case strings.Contains(query, "on Issue {") != (x.state.Issues[pull-1].Head == ""):
		data = object{"node": object{}} // a fragment on another type selects nothing
	case strings.Contains(query, "comments(first"):
		data = object{"node": object{"comments": x.state.comments(x.state.Issues[pull-1].Comments, after)}}
	default:
		return object{"errors": []object{{"message": "the scripted server does not know this query"}}}
	}
	return object{"data": data}
}

func (s *State) comments(all []Comment, after string) object {
	var nodes []object
	for n, c := range all {
		user, association := s.account(c.User)
		nodes = append(nodes, object{
			"id": fmt.Sprint("C_", c.ID, "_", n), "body": c.Body,
			"author": user, "authorAssociation": association, "state": c.State,
			"isMinimized": c.Hidden, "createdAt": c.Created, "lastEditedAt": c.Edited,
		})
	}
	return connection(nodes, after)
}

func connection(all []object, after string) object {
	from, _ := strconv.Atoi(after)
	to := min(from+pageSize, len(all))
	return object{"nodes": all[from:to], "pageInfo": object{"hasNextPage": to < len(all), "endCursor": strconv.Itoa(to)}}
}
