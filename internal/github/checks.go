package github

import (
	"context"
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

// Failures returns the checks and the statuses that failed on the commit.
func (c Client) Failures(ctx context.Context, repo Repo, commit string) (failed []Failure, err error) {
	type checkRun struct {
		ID               int64
		Name, Conclusion string
		App              struct{ Slug string }
		Output           struct{ Title, Summary, Text string }
	}
	checks, err := pages[struct {
		Runs []checkRun `json:"check_runs"`
	}](ctx, c, repo.Host, repo.path("commits/%s/check-runs", commit))
	if err != nil {
		return nil, err
	}
	for _, page := range checks {
		for _, run := range page.Runs {
			if !slices.Contains([]string{"failure", "timed_out"}, run.Conclusion) {
				continue
			}
			output := strings.Join([]string{run.Output.Title, run.Output.Summary, run.Output.Text}, "\n")
			if run.App.Slug == "github-actions" {
				output = c.jobLog(ctx, repo, run.ID)
			}
			failed = append(failed, Failure{run.Name, endOfLog(output)})
		}
	}
	statuses, err := pages[struct {
		Statuses []struct{ State, Context, Description string }
	}](ctx, c, repo.Host, repo.path("commits/%s/status", commit))
	for _, page := range statuses {
		for _, status := range page.Statuses {
			if status.State == "failure" || status.State == "error" {
				failed = append(failed, Failure{status.Context, status.Description})
			}
		}
	}
	return failed, err
}

// jobLog returns the log of an Actions job, whose id is its check's. Logs expire, so without one it says why.
func (c Client) jobLog(ctx context.Context, repo Repo, job int64) string {
	args := []string{"api", "--hostname", repo.Host, repo.path("actions/jobs/%d/logs", job)}
	log, err := c.run(ctx, nil, args...)
	// A newer gh prints a coloured log only with this flag, which an older one does not know.
	const coloured = "--allow-escape-sequences"
	if err != nil && strings.Contains(err.Error(), coloured) {
		log, err = c.run(ctx, nil, append(args, coloured)...)
	}
	if err != nil {
		return "Its log could not be read: " + err.Error()
	}
	return string(log)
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
