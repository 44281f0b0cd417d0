package github

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/testkit"
	"agent-team/internal/testkit/githubserver"
)

// A fault of GitHub's must never pass for an answer, such as that nobody has commented or that no check has failed.
func TestTroubleIsAnError(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testkit.Tool(t, "gh"))+":/usr/bin:/bin")
	repo, pull := Repo{"github.localhost", "acme/app"}, Pull{NodeID: "N_1"}
	errorOf := func(_ any, err error) error { return err }
	asks := map[string]func(context.Context, Client) error{
		"issue":    func(ctx context.Context, c Client) error { return errorOf(c.Issue(ctx, repo, 1)) },
		"open":     func(ctx context.Context, c Client) error { return errorOf(c.Open(ctx, repo, Proposal{})) },
		"reviews":  func(ctx context.Context, c Client) error { return errorOf(c.Reviews(ctx, repo, pull)) },
		"threads":  func(ctx context.Context, c Client) error { return errorOf(c.Unresolved(ctx, repo, pull)) },
		"failures": func(ctx context.Context, c Client) error { _, _, err := c.Failures(ctx, repo, "abc"); return err },
		"writers": func(ctx context.Context, c Client) error {
			writers := c.Writers(repo)
			writers.Wrote(ctx, Comment{User: User{Login: "private"}, Association: "CONTRIBUTOR"})
			return writers.Err
		},
	}
	const limited, incomplete = "rate limit is reached(.|\n)*hint: wait", "empty or incomplete\n.*hint: "
	tests := []struct{ ask, at, kind, want string }{
		{"issue", "", githubserver.Empty, incomplete},
		{"issue", "", githubserver.Hang, "did not answer within 1s\n.*hint: "},
		{"issue", "", githubserver.Outage, "HTTP 502.*\n.*hint: check your network"},
		{"open", "", githubserver.Hollow, incomplete},
		{"reviews", "", githubserver.Hollow, incomplete},
		{"reviews", `"after"`, githubserver.RateLimit, limited},
		{"threads", "", githubserver.Endless, incomplete},
		{"failures", "check-runs", githubserver.RateLimit, limited},
		{"failures", "check-runs", githubserver.Empty, incomplete},
		{"writers", "", githubserver.RateLimit, limited},
	}
	for _, tt := range tests {
		t.Run(tt.ask+" meets "+tt.kind, func(t *testing.T) {
			dir := t.TempDir()
			state, _ := json.Marshal(githubserver.State{
				Issues:  []*githubserver.Issue{{Head: "acme:fix", Reviews: make([]githubserver.Comment, 3)}},
				Trouble: &githubserver.Trouble{At: tt.at, Kind: tt.kind},
			})
			testkit.WriteFile(t, filepath.Join(dir, "state.json"), string(state))
			client := Client{Dir: dir, Env: testkit.Env(t, githubserver.Start(t, dir).Env...)}
			if tt.kind == githubserver.Hang {
				client.Patience = time.Second
			}
			var said strings.Builder
			fail.Report(&said, "team", asks[tt.ask](t.Context(), client))
			if !regexp.MustCompile(tt.want).MatchString(said.String()) {
				t.Errorf("it says %q, want %q", said.String(), tt.want)
			}
		})
	}
}
