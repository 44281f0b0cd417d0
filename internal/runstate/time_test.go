package runstate

import (
	"testing"
	"time"

	"agent-team/internal/journal"
)

func TestTimeSpentCountsEachMomentOnce(t *testing.T) {
	command := func(kind, log string) journal.Event {
		return journal.Event{Type: journal.Active, Activity: &journal.Activity{Kind: kind, What: kind, Log: log}}
	}
	model := &journal.Call{ID: "m", Member: "mid"}
	person := &journal.Call{ID: "p", Member: journal.Person, Request: &journal.Request{ID: "r1"}}
	s := NewState("")
	for second, e := range []journal.Event{
		{Type: journal.Started, Start: &journal.Start{}}, // the engine
		command("setup", "1"),
		{Type: journal.CallStarted, Call: model}, // beside the setup
		command("", "1"),
		{Type: journal.CallFinished, Call: model}, // the engine
		{Type: journal.Asked, Call: person},
		command("gate", "2"), // while the person reads
		{Type: journal.Answered, Call: person},
		command("", "2"), // the engine
		{Type: journal.Ended, Outcome: &journal.Outcome{Status: journal.Done}},
	} {
		e.Seq, e.Time = second+1, time.Unix(int64(second), 0)
		s.Add(e)
	}
	want := TimeSpent{Person: 2 * time.Second, Models: 2 * time.Second, Gates: time.Second, Setup: time.Second, Engine: 3 * time.Second}
	if got := s.TimeSpent(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
