package testkit

import "testing"

// Exhaustive skips a slow test unless the tests were built with -tags exhaustive, as .ci/run builds them.
func Exhaustive(t testing.TB) {
	t.Helper()
	if !IsExhaustive {
		t.Skip("it runs with -tags exhaustive")
	}
}
