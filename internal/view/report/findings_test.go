package report

import (
	"maps"
	"testing"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

func TestAFindingKeepsTheCommitThatItWasWrittenAbout(t *testing.T) {
	finding := func(id, text string) []journal.Finding { return []journal.Finding{{ID: id, Text: text}} }
	judged := func(job journal.JobID, commit string, findings []journal.Finding) journal.Event {
		verdict := &journal.Verdict{On: git.Snapshot{Commit: commit}, Findings: findings}
		return journal.Event{Type: journal.Judged, Job: job, Verdict: verdict}
	}
	s := &runstate.State{Start: journal.Start{Base: git.Snapshot{Commit: "base"}}, Events: []journal.Event{
		{Type: journal.Noted, Job: "b", Findings: finding("F1", "from a review")},
		judged("a", "first", finding("F1", "raised")),
		judged("a", "second", finding("F1", "raised")),
		judged("a", "second", finding("F2", "raised later")),
		{Type: journal.Noted, Job: "a", Findings: finding("F2", "raised later")},
		{Type: journal.Tested, Job: journal.Integration, Findings: finding("F1", "raised")},
		{Type: journal.Tested, Job: journal.Integration, Findings: finding("F2", "from an earlier run")},
	}}
	want := map[findingKey]string{
		{"b", "F1"}: "base", {"a", "F1"}: "first", {"a", "F2"}: "second",
		{journal.Integration, "F1"}: "first", {journal.Integration, "F2"}: "",
	}
	if got := commitsOfFindings(s); !maps.Equal(got, want) {
		t.Errorf("the commits are %v, want %v", got, want)
	}
}
