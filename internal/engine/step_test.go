package engine

import (
	"strings"
	"testing"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/store"
)

func emptyScope(t *testing.T) Scope {
	t.Helper()
	dir := t.TempDir()
	log, err := store.OpenLog(journal.Path(dir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return newJournal(World{}, log, runstate.NewState(dir)).Scope("a")
}

// saying is a step whose result is its text.
func saying(text string, inputs ...string) Step[string] {
	return Step[string]{
		Name: "say", Inputs: inputs,
		Do:     func(Scope) (journal.Event, error) { return journal.Event{Type: journal.Noted, Text: text}, nil },
		Result: func(e journal.Event) string { return e.Text },
	}
}

func expect(t *testing.T, s Scope, step Step[string], want string) {
	t.Helper()
	if got, err := step.Take(s); err != nil || got != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func TestAResultStandsOnlyForItsInputs(t *testing.T) {
	s := emptyScope(t)
	expect(t, s, saying("first", "x"), "first")
	expect(t, s, saying("repeated", "x"), "first")
	expect(t, s, saying("second", "y"), "second")
	expect(t, s, saying("repeated", "y"), "second")
	expect(t, s, saying("repeated", "x"), "first")
}

func TestAResultThatNamesNoInputsStands(t *testing.T) {
	s := emptyScope(t)
	expect(t, s, saying("of format 1"), "of format 1")
	expect(t, s, saying("repeated", "x"), "of format 1")
}

func TestAStepIsTriedAgainOnceForEachEnd(t *testing.T) {
	s := emptyScope(t)
	again := func(text string) Step[string] {
		step := saying(text)
		step.Again = Again{Tries: "try", If: func(e journal.Event) bool { return strings.HasPrefix(e.Text, "bad") }}
		return step
	}
	end := func() {
		if _, err := s.Log.Append(journal.Event{Type: journal.Ended, Outcome: &journal.Outcome{Status: journal.Stopped}}); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, s, again("bad 1"), "bad 1")
	expect(t, s, again("too early"), "bad 1")
	end()
	expect(t, s, again("bad 2"), "bad 2")
	end()
	expect(t, s, again("good"), "good")
	end()
	expect(t, s, again("needless"), "good")
	if _, found := s.Log.Finished("a/try3/say"); !found {
		t.Error("the third try is not under its key")
	}
}

func TestTwoLiveStepsCannotShareAKey(t *testing.T) {
	outer := saying("outer")
	outer.Do = func(s Scope) (journal.Event, error) {
		_, err := saying("inner").Take(s)
		return journal.Event{Type: journal.Noted}, err
	}
	if _, err := outer.Take(emptyScope(t)); err == nil || !strings.Contains(err.Error(), "a/say") {
		t.Fatalf("got %v, want an error that names the key", err)
	}
}
