package engine

import (
	"fmt"

	"agent-team/internal/journal"
)

// Step is something that costs money or changes something, and is therefore done once.
// Its event goes into the journal, and a resume takes the result from there.
type Step[T any] struct {
	Name string
	// Inputs are all that the result depends on, besides the scope. With other inputs the step is done afresh.
	Inputs []string
	Again  Again

	// Do does the work. Any steps inside it must use the scope that it is given. A crash before its event is
	// recorded makes a resume call it again, so it must be safe to repeat.
	Do func(Scope) (journal.Event, error)
	// Result extracts the step's result from its event, whether Do has just returned that or the journal held it.
	Result func(journal.Event) T
}

// Effect is a step that has no result.
type Effect = Step[struct{}]

// Again says when a resume does a step again although its result is on record: when If returns true for the
// recorded event. With the zero value, a resume always takes the recorded result.
type Again struct {
	If func(journal.Event) bool
	// Tries is the name of the scopes that keep the repeats apart, such as "again" for again1 and again2.
	Tries string
	// AfterFirst records the first try in the step's own scope, so that only the repeats get numbered scopes.
	AfterFirst bool
}

// Take returns the step's result in the scope: from the journal, or else by doing it. After an error it is zero.
func (step Step[T]) Take(s Scope) (result T, err error) {
	event, err := step.latest(s)
	if err == nil && step.Result != nil {
		result = step.Result(event)
	}
	return result, err
}

// latest returns the event of the step's last try. It makes a new try if Again rejects that event and the run has
// been resumed since.
func (step Step[T]) latest(s Scope) (journal.Event, error) {
	again := step.Again
	if again.If == nil {
		return step.once(s)
	}
	try, n := s, 0
	if !again.AfterFirst {
		try, n = s.In(again.Tries, 1), 1
	}
	for {
		event, err := step.once(try)
		if err != nil {
			return event, err
		}
		n++
		try = s.In(again.Tries, n)
		_, goesOn := try.Finished(step.Name)
		if !goesOn && (!again.If(event) || !s.Log.Stale(event)) {
			return event, nil
		}
	}
}

func (step Step[T]) once(s Scope) (journal.Event, error) {
	var inputs string
	if len(step.Inputs) > 0 {
		inputs = Digest(step.Inputs...)
	}
	event, finished := s.Finished(step.Name)
	// An event of format 1 records no inputs, and is accepted whatever they are now.
	if finished && event.Inputs != "" && event.Inputs != inputs {
		s = s.On(step.Inputs...)
		event, finished = s.Finished(step.Name)
	}
	if finished {
		return event, nil
	}
	key := s.Key(step.Name)
	if _, taken := s.Log.liveSteps.LoadOrStore(key, true); taken {
		return journal.Event{}, fmt.Errorf("a fault in team itself: two steps at once have the key %s", key)
	}
	defer s.Log.liveSteps.Delete(key)
	event, err := step.Do(s)
	if err != nil {
		return event, err
	}
	event.Key, event.Job, event.Inputs = key, s.Job, inputs
	return s.Log.Append(event)
}

// Record is a step that does nothing but record e. It returns the event as the journal has it.
func (s Scope) Record(name string, e journal.Event) (journal.Event, error) {
	return Effect{Name: name, Do: func(Scope) (journal.Event, error) { return e, nil }}.once(s)
}
