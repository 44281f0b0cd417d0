package start

import (
	"testing"
	"time"

	"agent-team/internal/github"
)

func TestWhichReportAnswersAComment(t *testing.T) {
	asked := github.Comment{Body: "Rename it.", User: github.User{Login: "reviewer"}, Association: "MEMBER"}
	label := &github.Labelled{At: time.Unix(100, 0)}
	tests := []struct {
		name, login, branch string
		written             int64
		wantLeft            int
	}{
		{"the author's", "author", "feature", 99, 0},
		{"a passer-by's", "passer", "feature", 99, 1},
		{"after the label", "author", "feature", 101, 1},
		{"on an issue", "author", "", 99, 1},
	}
	for _, tt := range tests {
		r := request{Comments: []github.Comment{asked, {
			Body: "Done.\n" + github.Stamp([]string{asked.Key()}),
			User: github.User{Login: tt.login}, Written: time.Unix(tt.written, 0),
		}}}
		r.Issue.User.Login, r.Source.Branch = "author", tt.branch
		words := sieve{canWrite: func(github.Comment) bool { return false }, label: label}
		words.sift(&r)
		if len(r.Comments) != tt.wantLeft {
			t.Errorf("%s: the task has %v, want %d comments", tt.name, r.Comments, tt.wantLeft)
		}
	}
}

func TestAFailedCheckBringsNoInvisibleText(t *testing.T) {
	r := request{Failures: []github.Failure{{Name: "test\U000E0078", Output: "a\U000E0078 <!-- b -->"}}}
	words := sieve{canWrite: func(github.Comment) bool { return false }}
	words.sift(&r)
	if want := (github.Failure{Name: "test", Output: "a <!-- b -->"}); r.Failures[0] != want {
		t.Errorf("got %+q, want %+q", r.Failures[0], want)
	}
}
