package doctor

import (
	"errors"
	"fmt"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/fail"
)

// Status is how much a finding matters.
type Status string

// The statuses. Only a Problem makes a report unhealthy.
const (
	OK      Status = "ok"
	Note    Status = "note"    // worth knowing, and no obstacle to a run
	Problem Status = "problem" // no run can start, or something that is enabled is broken
	Skipped Status = "skipped" // a step of a probe that was not tried
)

// Finding is one line of a report.
type Finding struct {
	Check   string   `json:"check"`
	Members []string `json:"members,omitempty"` // those whom it is about
	Status  Status   `json:"status"`
	Text    string   `json:"text"`
	Fixes   []string `json:"fixes,omitempty"` // each ends in a command to paste, where one exists
}

// Report is the result of an examination or a probe.
type Report struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
}

func newReport(findings []Finding) Report {
	return Report{!slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Problem }), findings}
}

func found(status Status, format string, args ...any) Finding {
	return Finding{Status: status, Text: fmt.Sprintf(format, args...)}
}

func (f Finding) fix(format string, args ...any) Finding {
	f.Fixes = append(f.Fixes, fmt.Sprintf(format, args...))
	return f
}

// problem gives the error and its hints in the words that a run would have used.
func problem(err error) Finding {
	f := Finding{Status: Problem, Text: err.Error(), Fixes: fail.Hints(err)}
	if failure, ok := errors.AsType[*backend.Error](err); ok && failure.Hint != "" {
		return f.fix("%s", failure.Hint)
	}
	return f
}
