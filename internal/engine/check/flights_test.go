package check

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"agent-team/internal/journal"
)

// counted is a check that takes until it is released, and counts how often it is run.
type counted struct {
	flights
	runs    int
	release chan struct{}
	colour  journal.Colour
	err     error
	stale   bool
}

func newCounted(colour journal.Colour) *counted {
	return &counted{flights: flights{byKey: map[string]*flight{}}, release: make(chan struct{}), colour: colour}
}

func (c *counted) ask(ctx context.Context) (*journal.Gate, error) {
	return c.share(ctx, request{
		key: "key", stands: func(int) bool { return !c.stale },
		run: func(ctx context.Context) (*journal.Gate, error) {
			c.runs++
			select {
			case <-c.release:
				return &journal.Gate{Colour: c.colour}, c.err
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		},
	})
}

func TestACheckOutlivesWhoeverAskedSooner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounted(journal.Green)
		sooner, giveUp := context.WithCancel(t.Context())
		var callers sync.WaitGroup
		callers.Go(func() { _, _ = c.ask(sooner) })
		synctest.Wait()
		callers.Go(func() {
			if gate, err := c.ask(t.Context()); err != nil || gate.Colour != journal.Green {
				t.Errorf("the second caller got %v, %v", gate, err)
			}
		})
		synctest.Wait()
		giveUp()
		synctest.Wait()
		close(c.release)
		callers.Wait()
		if c.runs != 1 {
			t.Errorf("it ran %d times", c.runs)
		}
	})
}

func TestACheckThatNobodyWaitsForEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounted(journal.Green)
		sooner, giveUp := context.WithCancel(t.Context())
		go func() { _, _ = c.ask(sooner) }()
		synctest.Wait()
		giveUp()
		synctest.Wait()
		close(c.release)
		if _, err := c.ask(t.Context()); err != nil || c.runs != 2 {
			t.Errorf("after %d runs: %v", c.runs, err)
		}
	})
}

func TestWhatIsRemembered(t *testing.T) {
	tests := []struct {
		name   string
		colour journal.Colour
		err    error
		stale  bool
		runs   int
	}{
		{"green, whatever a person has done", journal.Green, nil, true, 1},
		{"red", journal.Red, nil, false, 1},
		{"red, until a person has had their turn", journal.Red, nil, true, 2},
		{"no error", journal.Green, errors.New("the disk is full"), false, 2},
	}
	for _, tt := range tests {
		c := newCounted(tt.colour)
		c.err, c.stale = tt.err, tt.stale
		close(c.release)
		for range 2 {
			_, _ = c.ask(t.Context())
		}
		if c.runs != tt.runs {
			t.Errorf("%s: it ran %d times, want %d", tt.name, c.runs, tt.runs)
		}
	}
}
