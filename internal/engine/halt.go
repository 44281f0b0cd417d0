package engine

import (
	"fmt"
	"time"

	"agent-team/internal/journal"
)

// Halt ends a job or a run short of done, for a reason that is no fault of the engine.
type Halt struct {
	Status  journal.Status
	Reason  string
	RetryAt time.Time
	Hints   []string

	Suspicions []string // see journal.Outcome
	ToCopy     []string // see journal.Outcome
}

func (h *Halt) Error() string { return h.Reason }

// Halted returns a Halt with a formatted reason.
func Halted(status journal.Status, format string, args ...any) *Halt {
	return &Halt{Status: status, Reason: fmt.Sprintf(format, args...)}
}

// Hint adds a way forward.
func (h *Halt) Hint(format string, args ...any) *Halt {
	h.Hints = append(h.Hints, fmt.Sprintf(format, args...))
	return h
}
