package board

import (
	"slices"
	"testing"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

func TestThePageHearsOfFilesThatAreSavedAfterTheirCall(t *testing.T) {
	s := runstate.NewState("")
	for _, step := range []struct {
		event journal.Event
		want  []journal.JobID
	}{
		{journal.Event{Type: journal.CallFinished, Job: "a", Call: &journal.Call{}}, nil},
		{journal.Event{Type: journal.Saved, Job: "a", Work: &git.Merge{}}, []journal.JobID{"a"}},
		{journal.Event{Type: journal.Produced, Result: &journal.Result{}}, []journal.JobID{"a", ""}},
	} {
		s.Add(step.event)
		if got := savesOf(s); !slices.Equal(got, step.want) {
			t.Errorf("after %s the saves are %q, want %q", step.event.Type, got, step.want)
		}
	}
}
