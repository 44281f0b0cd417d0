package github

import (
	"context"
	"fmt"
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

// Writers tells who can write to a repository. It asks GitHub once for each person.
type Writers struct {
	// Err is the first failure to ask, after which no answer can be relied on. A refusal to tell is only a no.
	Err error

	client Client
	repo   Repo
	known  map[User]bool
}

// Writers returns those of the repository.
func (c Client) Writers(repo Repo) *Writers {
	return &Writers{client: c, repo: repo, known: map[User]bool{}}
}

// Wrote reports whether the comment is by a person who can write to the repository.
func (w *Writers) Wrote(ctx context.Context, comment Comment) bool {
	user := comment.User
	// A member who keeps their membership private is marked as a contributor.
	possible := comment.ByCollaborator() || comment.Association == "CONTRIBUTOR"
	if !possible || user.IsBot() || user.Login == "" || w.Err != nil {
		return false
	}
	if _, asked := w.known[user]; !asked {
		w.known[user] = comment.Association == "OWNER" || w.mayPush(ctx, user)
	}
	return w.known[user]
}

func (w *Writers) mayPush(ctx context.Context, user User) bool {
	path := w.repo.path("collaborators/%s/permission", url.PathEscape(user.Login))
	answer, err := call[struct{ Permission string }](ctx, w.client, w.repo.Host, http.MethodGet, path, nil)
	if err == nil && answer.Permission == "" {
		err = unreadable()
	}
	if err != nil && !isDenied(err) {
		w.Err = fmt.Errorf("ask whether %s is a collaborator: %w", user, err)
	}
	return answer.Permission == "admin" || answer.Permission == "write"
}
