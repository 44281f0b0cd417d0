package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/project/results"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// reportsDir is where a gate's test runners may write their reports. It is beside the worktree, so no linter sees it.
func (w *Workspace) reportsDir() string { return w.Dir + ".reports" }

// runGate runs a gate's command, and reads what its test runners say of each test.
func (w *Workspace) runGate(ctx context.Context, command Command) (Result, error) {
	dir := w.reportsDir()
	if err := errors.Join(os.RemoveAll(dir), store.MakeDir(dir)); err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir)
	began := time.Now()
	result, err := w.shell(ctx, shellCommand{Command: command, kind: gateKind, confined: true, reports: dir})
	if err != nil {
		return result, err
	}
	report := results.Read(results.Run{
		Command: command.Text, Output: w.pool.LogOf(result.Check), Exit: result.Exit,
		Dir: dir, Root: w.Dir, Began: began, JUnit: command.JUnit,
	})
	if report != nil && result.TimedOut {
		report.Unfinished = "it timed out"
	}
	return result, w.pool.KeepReport(&result.Check, report)
}

// KeepReport puts the report's counts in the check, and the rest in a file beside its log. report may be nil.
func (pool *Pool) KeepReport(check *journal.Check, report *results.Report) error {
	if report == nil {
		return nil
	}
	check.Tests = &journal.Tests{
		Passed: report.Passed, Failed: report.Failed, Skipped: report.Skipped, Unfinished: report.Unfinished,
	}
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return pool.log.WriteFile(reportFile(*check), string(data))
}

// ExcuseOldFailures is for a command that ran before any work. If some of its tests failed, and they ran to their end
// and others passed, it is green, with those failures as old ones.
func (pool *Pool) ExcuseOldFailures(check *journal.Check) {
	report := pool.ReportOf(*check)
	if report == nil || report.Unfinished != "" || report.Passed == 0 || report.Failed == 0 || check.Colour == journal.Green {
		return
	}
	check.Colour = journal.Green
	for _, test := range report.Tests {
		if test.Status == results.Failed {
			check.Tests.Old = append(check.Tests.Old, test.Name)
		}
	}
}

func reportFile(check journal.Check) string {
	return strings.TrimSuffix(check.Log, ".log") + ".tests.json"
}

// ReportOf returns what the command's runners said of each test, or nil when that is not known.
func (pool *Pool) ReportOf(check journal.Check) *results.Report {
	return readReport(pool.log.Dir, check)
}

func readReport(runDir string, check journal.Check) *results.Report {
	if check.Tests == nil {
		return nil
	}
	var report results.Report
	data, err := os.ReadFile(runDir + "/" + reportFile(check))
	if err != nil || json.Unmarshal(data, &report) != nil {
		return nil
	}
	return &report
}

// newFailures is each failure that the work is to blame for, with its own output, as far as room bytes go.
// It is "" unless those failures are all that is wrong.
func newFailures(report *results.Report, check journal.Check, room int) string {
	if report == nil || report.Unfinished != "" || len(check.Tests.New) == 0 {
		return ""
	}
	var text strings.Builder
	var unshown []string
	for _, test := range report.Tests {
		switch {
		case test.Status != results.Failed || !slices.Contains(check.Tests.New, test.Name):
		case text.Len() > 0 && text.Len()+len(test.Output) > room:
			unshown = append(unshown, test.Name)
		case strings.TrimSpace(test.Output) == "": // only the whole output can tell why it failed
			return ""
		default:
			fmt.Fprintf(&text, "FAILED %s\n%s\n\n", test.Name, strings.TrimRight(test.Output, "\n"))
		}
	}
	if len(unshown) > 0 {
		fmt.Fprintf(&text, "FAILED too: %s\n", render.Few(unshown))
	}
	return sanitize.Text(strings.TrimSpace(text.String()))
}
