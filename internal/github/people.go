package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
)

// IsBot reports whether the account is an app's.
func (u User) IsBot() bool { return u.Type == "Bot" }

// ByCollaborator reports whether GitHub marks the comment as the owner's, a member's or a collaborator's.
// Members and collaborators may have leave only to read.
func (c Comment) ByCollaborator() bool {
	return slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, c.Association)
}

// Writers returns a test of whether a comment is by a person who can write to the repository.
// It asks GitHub once for each person, and takes a refusal to tell for a no.
func (c Client) Writers(ctx context.Context, repo Repo) func(Comment) bool {
	known := map[User]bool{}
	return func(comment Comment) bool {
		user := comment.User
		// A member who keeps their membership private is marked as a contributor.
		possible := comment.ByCollaborator() || comment.Association == "CONTRIBUTOR"
		if !possible || user.IsBot() || user.Login == "" {
			return false
		}
		if _, asked := known[user]; !asked {
			known[user] = comment.Association == "OWNER" || c.mayPush(ctx, repo, user)
		}
		return known[user]
	}
}

func (c Client) mayPush(ctx context.Context, repo Repo, user User) bool {
	path := repo.path("collaborators/%s/permission", url.PathEscape(user.Login))
	answer, err := call[struct{ Permission string }](ctx, c, repo.Host, http.MethodGet, path, nil)
	return err == nil && (answer.Permission == "admin" || answer.Permission == "write")
}
