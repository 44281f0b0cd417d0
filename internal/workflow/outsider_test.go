package workflow

import (
	"testing"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
)

func TestAFixIsFromAnOutsiderWhenItsReviewIs(t *testing.T) {
	for _, want := range []bool{true, false} {
		review := journal.Start{Options: journal.Options{FromOutsider: want}}
		if got := fromOutsider(engine.Order{Asked: &review}, nil); got != want {
			t.Errorf("after a review with %v, the fix has %v", want, got)
		}
	}
}
