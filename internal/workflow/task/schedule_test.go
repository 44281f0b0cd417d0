package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"agent-team/internal/plan"
)

// On any graph, a subtask runs once, exactly when all that it depends on has passed, and never beyond the limit.
func TestScheduleKeepsOrderAndLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p plan.Plan
		fails, retries := map[string]bool{}, map[string]int{}
		for i := range rapid.IntRange(1, 12).Draw(t, "subtasks") {
			s := plan.Subtask{ID: fmt.Sprint("s", i)}
			for _, earlier := range p.Subtasks {
				if rapid.IntRange(0, 3).Draw(t, "edge") == 0 {
					s.DependsOn = append(s.DependsOn, earlier.ID)
				}
			}
			fails[s.ID], retries[s.ID] = rapid.IntRange(0, 4).Draw(t, "fails") == 0, rapid.IntRange(0, 2).Draw(t, "retries")
			p.Subtasks = append(p.Subtasks, s)
		}
		p.Subtasks = rapid.Permutation(p.Subtasks).Draw(t, "order")
		limit := rapid.IntRange(1, 4).Draw(t, "limit")

		var mu sync.Mutex
		var working, most int
		passed, early := map[string]bool{}, 0
		attempt := func(change int) {
			mu.Lock()
			defer mu.Unlock()
			working += change
			most = max(most, working)
		}
		ended := schedule(context.Background(), &p, newSlots(limit), newReopened(), func(_ context.Context, s plan.Subtask, slot *slot) error {
			err := slot.wait(context.Background())
			for range retries[s.ID] {
				attempt(1)
				attempt(-1)
				err = errors.Join(err, slot.requeue(context.Background()))
			}
			attempt(1)
			defer attempt(-1)
			mu.Lock()
			defer mu.Unlock()
			if passed[s.ID] || slices.ContainsFunc(s.DependsOn, func(id string) bool { return !passed[id] }) {
				early++
			}
			if passed[s.ID] = !fails[s.ID]; fails[s.ID] {
				return errors.New("failed")
			}
			return err
		})
		if early > 0 || most > limit {
			t.Fatalf("%d ran early or twice; %d at once with a limit of %d", early, most, limit)
		}
		for _, s := range p.Subtasks {
			_, ran := ended[s.ID]
			if ready := !slices.ContainsFunc(s.DependsOn, func(id string) bool { return !passed[id] }); ran != ready {
				t.Fatalf("%s: ran %v, ready %v", s.ID, ran, ready)
			}
		}
	})
}
