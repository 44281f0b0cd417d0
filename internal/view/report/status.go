// Package report turns a run's journal into what people and programs read: its status and its report.
package report

import (
	"fmt"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// Status is the JSON that run, resume and status print. Programs rely on it: add keys, and never change one.
type Status struct {
	Run          string         `json:"run"`
	Kind         string         `json:"kind"`
	Status       journal.Status `json:"status"`
	Reason       string         `json:"reason"`
	RetryAt      *time.Time     `json:"retry_at"`
	Applied      bool           `json:"applied"`
	Branch       *string        `json:"branch"`
	Dir          string         `json:"dir"`
	Answer       *string        `json:"answer"`
	Calls        int            `json:"calls"`
	CostUSD      *float64       `json:"cost_usd"` // null when calls were made and none has a known cost
	CostComplete bool           `json:"cost_complete"`
	Subtasks     []Subtask      `json:"subtasks,omitzero"` // nil for a pipeline

	Squads  []Squad  `json:"squads"`
	Tickets []Ticket `json:"tickets"`

	Task    string    `json:"task"`
	Project string    `json:"project"`
	Started time.Time `json:"started_at"`
	Seconds float64   `json:"seconds"` // that an engine spent on it
	Time    Time      `json:"time"`
	Commit  *string   `json:"commit"`
	Hints   []string  `json:"hints"`

	Cautions []string `json:"cautions"` // what whoever takes the result must know, though it passed

	Tokens        Tokens   `json:"tokens"`
	AppliedPart   *string  `json:"applied_part"` // what is in the user's files, when that is not the result
	BudgetUSD     *float64 `json:"budget_usd"`
	APIEquivalent bool     `json:"cost_api_equivalent"` // some of the cost is a subscription's, and was not billed

	After        *string `json:"after"`           // the run that this one follows
	Queued       bool    `json:"queued"`          // it has not begun, since that run has not passed
	CommitBranch *string `json:"commit_branch"`   // the user's branch that holds the result
	PullRequest  *string `json:"pull_request"`    // its URL
	OnPull       bool    `json:"on_pull_request"` // the work began from a pull request's branch, and not from the user's files

	IsEmpty    bool   `json:"-"` // it has a result, which changes no file
	OpenMinors int    `json:"-"` // how many minor findings on the work are open
	MergeFlags []Flag `json:"-"` // those on the work as a whole

	*Review   // nil unless the run is one
	*Pipeline // likewise
}

// Tokens is what calls consumed, as far as their members told.
type Tokens struct {
	Input  int64 `json:"input"`
	Cached int64 `json:"cached"`
	Output int64 `json:"output"`
}

func tokensOf(u backend.Usage) Tokens { return Tokens{u.Input, u.Cached, u.Output} }

// String gives their number, which is never shown as none when it is unknown.
func (t Tokens) String() string {
	switch total := t.Input + t.Cached + t.Output; {
	case total == 0:
		return "unknown"
	case total < 10_000:
		return fmt.Sprint(total)
	default:
		return fmt.Sprintf("%dk", total/1000)
	}
}

// Subtask is one subtask in a Status.
type Subtask struct {
	ID        string           `json:"id"`
	Status    journal.Status   `json:"status"`
	Executor  *string          `json:"executor"`
	Verifier  *string          `json:"verifier"`
	Attempts  int              `json:"attempts"`
	Squad     *string          `json:"squad"`
	Ref       *string          `json:"ref"`
	Dir       string           `json:"dir"`
	Flags     []Flag           `json:"flags"`
	Title     string           `json:"title"`
	Tier      string           `json:"tier"`
	DependsOn []string         `json:"depends_on"`
	WaitsFor  []string         `json:"waits_for"` // those of them that have not passed
	Reason    string           `json:"reason"`
	Findings  []SubtaskFinding `json:"findings"`
	Reworks   int              `json:"reworks"` // how often the work came back; a new plan is no rework
	Summary   string           `json:"summary"` // what its executors said of it
}

// StatusOf returns where the run stands.
func StatusOf(s *runstate.State) Status {
	spent := s.TimeSpent()
	status := Status{
		Run: s.Start.Run, Kind: s.Start.Kind, Status: s.Status, Reason: s.Reason, RetryAt: orNull(s.RetryAt),
		Applied: s.IsApplied(), Dir: s.Dir, Calls: s.Calls, CostComplete: s.CostComplete(), Subtasks: []Subtask{},
		Task: s.Start.Task, Project: s.Start.Project, Started: s.Events[0].Time, Seconds: spent.Total().Round(time.Millisecond).Seconds(),
		Squads: squads(s), Tickets: tickets(s),
		Answer: orNull(s.Answer), Commit: orNull(s.Commit), Hints: orEmpty(s.Hints), Cautions: cautions(s),
		Tokens: tokensOf(s.Usage), BudgetUSD: s.Budget(), APIEquivalent: s.Usage.Subscription,
	}
	status.Time, status.OnPull = timeOf(spent), s.Start.Source.IsPull()
	status.OpenMinors, status.MergeFlags = openMinors(s), flagsOf(s, s.Job(journal.Integration))
	status.After, status.Queued = orNull(s.Start.After), s.Start.Queued
	if s.IsBranched() {
		status.CommitBranch = &s.Branching.Name
	}
	if pull := s.PullRequest(); pull != nil {
		status.PullRequest = &pull.URL
	}
	status.Review = ReviewOf(s)
	if status.Pipeline = pipelineOf(s); status.Pipeline != nil {
		status.Subtasks = nil
	}
	if s.Result != nil {
		status.Branch, status.IsEmpty = &s.Result.Branch, s.Result.Tree == s.Start.Files().Tree
	}
	status.AppliedPart = orNull(s.AppliedPart())
	if s.Spent() > 0 || s.CostComplete() {
		status.CostUSD = new(s.Spent())
	}
	if s.Plan == nil {
		return status
	}
	for _, planned := range s.Plan.Subtasks {
		id := journal.JobID(planned.ID)
		job := s.Job(id)
		subtask := Subtask{
			ID: planned.ID, Status: job.Status, Executor: orNull(job.Executor), Verifier: orNull(job.Verifier), Attempts: job.Attempts,
			Dir: s.Start.Worktree(id), Flags: flagsOf(s, job), Title: planned.Title, Tier: planned.Tier, Reason: job.Reason,
			Findings: findingsOf(job), Squad: orNull(planned.Squad), DependsOn: orEmpty(planned.DependsOn), WaitsFor: waitsFor(s, planned),
			Reworks: job.Reworks, Summary: job.Built(),
		}
		if job.Head.Commit != "" {
			subtask.Ref = new(s.Start.JobRef(id))
		}
		if job.Status == journal.Working && !s.Status.Live() {
			subtask.Status = journal.Pending
		}
		status.Subtasks = append(status.Subtasks, subtask)
	}
	return status
}

// Cost says what the run cost. An unknown cost is never shown as none.
func (s Status) Cost() string { return cost(s.CostUSD, s.CostComplete, s.APIEquivalent) }

func cost(usd *float64, complete, subscription bool) string {
	if usd == nil {
		return "unknown"
	}
	text := fmt.Sprintf("$%.2f", *usd)
	if *usd > 0 && *usd < 0.01 {
		text = fmt.Sprintf("$%.4f", *usd)
	}
	if !complete {
		text = "at least " + text
	}
	if subscription {
		text += " (API-equivalent)"
	}
	return text
}

func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// KeptOn returns the words that go before Branch, which must not be nil.
func (s Status) KeptOn() string { return journal.KeptOn(*s.Branch) }
