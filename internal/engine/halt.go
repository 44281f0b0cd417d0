package engine

import (
	"fmt"
	"time"

	"agent-team/internal/journal"
)

// Halt is the error that ends a job or a run before it is done, for an expected reason such as a red gate or a
// limit.
type Halt struct {
	Status  journal.Status
	Reason  string
	RetryAt time.Time
	Hints   []string

	// Suspicions become those of the run's journal.Outcome, which explains them.
	Suspicions []string
	// ToCopy becomes that of the run's journal.Outcome, which explains it.
	ToCopy []string
}

func (h *Halt) Error() string { return h.Reason }

// Halted returns a Halt with a formatted reason.
func Halted(status journal.Status, format string, args ...any) *Halt {
	return &Halt{Status: status, Reason: fmt.Sprintf(format, args...)}
}

// Hint adds a suggestion of what the user can do next.
func (h *Halt) Hint(format string, args ...any) *Halt {
	h.Hints = append(h.Hints, fmt.Sprintf(format, args...))
	return h
}
