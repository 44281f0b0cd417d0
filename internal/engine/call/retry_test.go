package call

import (
	"testing"
	"time"

	"agent-team/internal/agent/backend"
)

func TestHowLongAMemberIsWaitedFor(t *testing.T) {
	const minutes = 4*time.Minute + 42*time.Second
	tests := []struct {
		name    string
		failure backend.Error
		tries   int
		waited  time.Duration
	}{
		{"a throttle", backend.Error{Class: backend.Limited, Throttled: true}, 5, minutes},
		{"an overload", backend.Error{Class: backend.Transient}, 5, minutes},
		{"a throttle for an hour", backend.Error{Class: backend.Limited, Throttled: true, RetryAt: time.Now().Add(time.Hour)}, 0, 0},
		{"a usage limit", backend.Error{Class: backend.Limited}, 0, 0},
		{"no login", backend.Error{Class: backend.LoggedOut}, 0, 0},
		{"anything else", backend.Error{Class: backend.Failed}, 1, 200 * time.Millisecond},
	}
	for _, tt := range tests {
		counts, tries, waited := retries{}, 0, time.Duration(0)
		for pause, again := counts.next("m", &tt.failure); again; pause, again = counts.next("m", &tt.failure) {
			tries, waited = tries+1, waited+pause
		}
		if tries != tt.tries || waited != tt.waited {
			t.Errorf("%s: %d more tries in %s, want %d in %s", tt.name, tries, waited, tt.tries, tt.waited)
		}
	}
}
