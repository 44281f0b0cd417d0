package publish

import (
	"testing"

	"agent-team/internal/github"
	"agent-team/internal/journal"
)

func TestOfTheOfferedTemplatesOnlyADefaultIsTaken(t *testing.T) {
	tests := []struct {
		names []string
		want  string
	}{
		{nil, ""},
		{[]string{"release.md"}, "release.md"},
		{[]string{"release.md", "bug.md"}, ""},
		{[]string{"release.md", "PULL_REQUEST_TEMPLATE.md"}, "PULL_REQUEST_TEMPLATE.md"},
	}
	for _, tt := range tests {
		var offered []github.Template
		for _, name := range tt.names {
			offered = append(offered, github.Template{Filename: name, Body: name})
		}
		if got := defaultAmong(offered); got != tt.want {
			t.Errorf("of %q it takes %q, want %q", tt.names, got, tt.want)
		}
	}
}

func TestAReferenceNamesTheIssueWhereverItIs(t *testing.T) {
	p := publisher{target: target{repo: github.Repo{Host: "github.com", Name: "acme/app"}}}
	for repo, want := range map[github.Repo]string{
		{Host: "github.com", Name: "acme/app"}:      "#7",
		{Host: "github.com", Name: "acme/plans"}:    "acme/plans#7",
		{Host: "git.example.com", Name: "acme/app"}: "https://git.example.com/acme/app/issues/7",
	} {
		if got := p.reference(&journal.Source{Repo: repo, Number: 7}); got != want {
			t.Errorf("issue 7 of %v is %q, want %q", repo, got, want)
		}
	}
}
