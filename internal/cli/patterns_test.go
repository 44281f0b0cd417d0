package cli

import (
	"testing"

	"agent-team/internal/lazy"
)

// This package imports every other that the program links.
func TestEveryLazyPatternCompiles(t *testing.T) {
	defer func() {
		if problem := recover(); problem != nil {
			t.Error(problem)
		}
	}()
	lazy.CompileAll()
}
