package pipeline

import (
	"strings"
	"testing"

	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

func TestTheHintNamesTheStageThatShouldMend(t *testing.T) {
	// A stage whose role ends in "er" changes files, and "review" sends the work back over the two before it.
	tests := []struct{ name, roles, want string }{
		{"the last worker", "plan writer polisher summary", "polisher"},
		{"the loop's first worker", "plan coder tester review", "coder"},
		{"before a worker that nobody reviews", "plan coder review polisher", "coder"},
		{"the last loop", "plan coder review writer polisher review", "writer"},
		{"a loop without a worker", "plan outline review writer", "writer"},
		{"a role that is played twice", "writer plan writer", "writer:3"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			chain := &journal.Pipeline{}
			for role := range strings.FieldsSeq(tt.roles) {
				link := roster.Link{Role: role, Works: strings.HasSuffix(role, "er")}
				if role == "review" {
					link.Review = &roster.Review{Back: 2}
				}
				chain.Links = append(chain.Links, link)
			}
			name := retryHint("RUN", chain).Action.Subtask
			if name != tt.want || findWorker(chain, name) != mender(chain.Links) {
				t.Errorf("the hint names %q, which is stage %d; want %q", name, findWorker(chain, name)+1, tt.want)
			}
		})
	}
}

func TestARetryThatNeverBeganIsReplaced(t *testing.T) {
	chain := &journal.Pipeline{Chain: roster.Chain{Links: []roster.Link{{Role: "writer", Works: true}}}}
	s := runstate.NewState("")
	s.Add(journal.Event{Type: journal.Chained, Pipeline: chain})
	for _, notes := range [][]string{{"cut off", "first"}, {"second"}} {
		s.Add(journal.Event{Type: journal.Gated, Job: journal.Integration, Gate: &journal.Gate{Colour: journal.Red}})
		for _, note := range notes {
			s.Add(journal.Event{Type: journal.Reopened, Job: chain.Job(0), Steer: &journal.Steer{Text: note}})
		}
	}
	if got := retriesOf(s); len(got) != 2 || got[0].note != "first" || got[1].note != "second" {
		t.Errorf("the retries are %+v, want first and second", got)
	}
}
