package acp

import (
	"testing"
	"time"
)

// SetLoginWait holds until the test ends, which must not run in parallel.
func SetLoginWait(t *testing.T, wait time.Duration) {
	usual := loginWait
	loginWait = wait
	t.Cleanup(func() { loginWait = usual })
}
