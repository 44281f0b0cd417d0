package call

import (
	"slices"
	"testing"
)

func TestThrottleKeepsTheLastOfABurst(t *testing.T) {
	var passed []string
	var intervalEnds func()
	tools := &throttle{pass: func(what string) { passed = append(passed, what) }, later: func(f func()) { intervalEnds = f }}
	for _, what := range []string{"first", "dropped", "slow"} {
		tools.offer(what)
	}
	intervalEnds()
	intervalEnds()
	tools.offer("after a rest")
	tools.offer("too late")
	tools.stop()
	intervalEnds()
	if want := []string{"first", "slow", "after a rest"}; !slices.Equal(passed, want) {
		t.Errorf("passed %q, want %q", passed, want)
	}
}
