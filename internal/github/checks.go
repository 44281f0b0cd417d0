package github

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/sanitize"
)

// Failure is a check that failed.
type Failure struct {
	Name   string
	Output string // the end of its log or, from a service that keeps its own, what it said of itself
}

// Failures returns the checks and the statuses that failed on the commit. Where the login may not read one of the
// two lists, as a fine-grained token may not read checks, it says so in unread and goes on.
func (c Client) Failures(ctx context.Context, repo Repo, commit string) (failed []Failure, unread []string, err error) {
	lists := []struct {
		name string
		read func(context.Context, Repo, string) ([]Failure, error)
	}{{"checks", c.failedChecks}, {"statuses", c.failedStatuses}}
	for _, list := range lists {
		more, err := list.read(ctx, repo, commit)
		if isDenied(err) {
			unread = append(unread, fmt.Sprintf("failed %s are not in the task, since this login may not read them (%v)",
				list.name, err))
		} else if err != nil {
			return nil, nil, fmt.Errorf("read the %s: %w", list.name, err)
		}
		failed = append(failed, more...)
	}
	return failed, unread, nil
}

func (c Client) failedChecks(ctx context.Context, repo Repo, commit string) (failed []Failure, err error) {
	type checkRun struct {
		ID               int64
		Name, Conclusion string
		App              struct{ Slug string }
		Output           struct{ Title, Summary, Text string }
	}
	checks, err := pages[struct {
		Runs []checkRun `json:"check_runs"`
	}](ctx, c, repo.Host, repo.path("commits/%s/check-runs", commit))
	for _, page := range checks {
		if page.Runs == nil {
			return nil, unreadable()
		}
		for _, run := range page.Runs {
			if !slices.Contains([]string{"failure", "timed_out"}, run.Conclusion) {
				continue
			}
			output := strings.Join([]string{run.Output.Title, run.Output.Summary, run.Output.Text}, "\n")
			if run.App.Slug == "github-actions" {
				output, err = c.jobLog(ctx, repo, run.ID)
			}
			if err != nil {
				return nil, err
			}
			failed = append(failed, Failure{run.Name, endOfLog(output)})
		}
	}
	return failed, err
}

func (c Client) failedStatuses(ctx context.Context, repo Repo, commit string) (failed []Failure, err error) {
	statuses, err := pages[struct {
		Statuses []struct{ State, Context, Description string }
	}](ctx, c, repo.Host, repo.path("commits/%s/status", commit))
	for _, page := range statuses {
		if page.Statuses == nil {
			return nil, unreadable()
		}
		for _, status := range page.Statuses {
			if status.State == "failure" || status.State == "error" {
				failed = append(failed, Failure{status.Context, status.Description})
			}
		}
	}
	return failed, err
}

// jobLog returns the log of an Actions job, whose id is its check's. Logs expire, and lie on another host that
// a network may block. So without one it says why, unless a rate limit is the cause.
func (c Client) jobLog(ctx context.Context, repo Repo, job int64) (string, error) {
	args := []string{"api", "--hostname", repo.Host, repo.path("actions/jobs/%d/logs", job)}
	log, err := c.run(ctx, nil, args...)
	// A newer gh prints a coloured log only with this flag, which an older one does not know.
	const coloured = "--allow-escape-sequences"
	if err != nil && strings.Contains(err.Error(), coloured) {
		log, err = c.run(ctx, nil, append(args, coloured)...)
	}
	if err != nil && !errors.Is(err, errRateLimit) {
		return "Its log could not be read: " + err.Error(), context.Cause(ctx)
	}
	return string(log), err
}

// endOfLog returns the lines up to the last error, without their times. What follows that is the runner's cleaning up.
func endOfLog(log string) string {
	const most, width = 80, 400
	stamp := regexp.MustCompile(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)
	lines := strings.Split(strings.TrimSpace(stamp.ReplaceAllString(sanitize.Text(log), "")), "\n")
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "##[error]") {
			lines = lines[:i+1]
			break
		}
	}
	lines = lines[max(0, len(lines)-most):]
	for i, line := range lines {
		if len(line) > width {
			lines[i] = strings.ToValidUTF8(line[:width], "") + "…"
		}
	}
	return strings.Join(lines, "\n")
}
