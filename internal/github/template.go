package github

import (
	"context"
	"strings"
)

// Template is a text that a pull request can begin with.
type Template struct {
	Filename string // without its folder
	Body     string
}

const templatesQuery = `query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {
  pullRequestTemplates { filename body } } }`

// Templates returns those that GitHub offers for the repository: its default branch's or, where that has none,
// those in its owner's repository named .github.
func (c Client) Templates(ctx context.Context, repo Repo) ([]Template, error) {
	type answer struct {
		Repository *struct{ PullRequestTemplates []Template }
	}
	owner, name, _ := strings.Cut(repo.Name, "/")
	got, err := query[answer](ctx, c, repo.Host, templatesQuery, variables{Owner: owner, Name: name})
	if err != nil {
		return nil, err
	}
	if got.Repository == nil {
		return nil, unreadable()
	}
	return got.Repository.PullRequestTemplates, nil
}
