package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/project/results"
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

// KeepReport puts the test report's counts in the check, and saves the whole report beside the check's log. report
// may be nil.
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

// ExcuseOldFailures turns the result of a command that ran without any work green, if its tests ran to their end
// and some of them passed. The tests that failed are listed as old failures.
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
