package publish

import (
	"testing"

	"agent-team/internal/git"
	"agent-team/internal/github"
)

func TestTheRepositoryOfThePullRequest(t *testing.T) {
	remotes := []git.Remote{
		{Name: "origin", URL: "git@work:me/app.git"},
		{Name: "parent", URL: "https://github.com/acme/app"},
		{Name: "alias", URL: "git@work:friend/app.git"},
		{Name: "mirror", URL: "https://example.com/copy/app"},
	}
	tests := []struct{ project, tracked, repo, remote string }{
		{"me/app", "origin", "me/app", "origin"},
		{"acme/app", "origin", "acme/app", "parent"},
		{"me/app", "parent", "acme/app", "parent"},
		{"me/app", "alias", "friend/app", "alias"},
		{"me/app", "mirror", "me/app", "origin"},
		{"unlisted/app", "", "unlisted/app", "git@work:unlisted/app.git"},
	}
	for _, tt := range tests {
		repo := baseRepo(github.Repo{Host: "github.com", Name: tt.project}, remotes, tt.tracked)
		if remote := remoteOf(repo, remotes); repo.Name != tt.repo || remote != tt.remote {
			t.Errorf("%+v: got %s at %s", tt, repo.Name, remote)
		}
	}
}
