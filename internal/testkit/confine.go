package testkit

import (
	"testing"

	"agent-team/internal/confine"
)

// NeedConfinement skips the test where commands cannot be confined.
func NeedConfinement(t testing.TB) {
	t.Helper()
	if err := confine.Available(); err != nil {
		t.Skipf("commands cannot be confined: %v", err)
	}
}
