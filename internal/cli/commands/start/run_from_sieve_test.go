package start

import (
	"testing"

	"agent-team/internal/github"
)

func TestOnlyAnInsidersReportAnswersAComment(t *testing.T) {
	asked := github.Comment{Body: "Rename it.", User: github.User{Login: "reviewer"}, Association: "MEMBER"}
	for login, wantLeft := range map[string]int{"author": 0, "passer": 1} {
		r := request{Comments: []github.Comment{
			asked, {Body: "Done.\n" + github.Stamp([]string{asked.Key()}), User: github.User{Login: login}},
		}}
		r.Issue.User.Login = "author"
		words := sieve{canWrite: func(github.Comment) bool { return false }}
		words.sift(&r)
		if len(r.Comments) != wantLeft {
			t.Errorf("after a report by %s the task has %v, want %d comments", login, r.Comments, wantLeft)
		}
	}
}
