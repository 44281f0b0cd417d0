// Package journal is a run's file: an append-only list of events.
//
// What the events add up to is in package runstate. The file's shape is
// private to the project, but every released version of it must keep opening:
// add fields and types, and never change what an existing one means.
package journal

import (
	"encoding/json"
	"strings"
	"time"

	"agent-team/internal/git"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// Version is the format that this build writes, and the newest that it reads.
const Version = 1

// Event is one line of a journal. Its Type says which payload it carries.
type Event struct {
	Seq  int       `json:"seq"`
	Time time.Time `json:"time"`
	Type Type      `json:"type"`
	Key  string    `json:"key,omitempty"`  // set on the event that finishes a step; a resume answers the step from it
	Job  JobID     `json:"job,omitempty"`  // whose event it is
	Text string    `json:"text,omitempty"` // what to tell a person; empty for bookkeeping

	Inputs string `json:"inputs,omitempty"` // a digest of what the step depended on
	Detail string `json:"detail,omitempty"` // lines that go under Text as it happens, and in no report

	Start       *Start         `json:"start,omitempty"`
	Options     *Options       `json:"options,omitempty"`
	Limits      *Limits        `json:"limits,omitempty"`
	Roster      *roster.Roster `json:"roster,omitempty"`
	Plan        *plan.Plan     `json:"plan,omitempty"`
	Draft       *plan.Plan     `json:"draft,omitempty"`
	Squads      []squad.Squad  `json:"squads,omitempty"`
	Proposal    *Proposal      `json:"proposal,omitempty"`
	Ticket      *Ticket        `json:"ticket,omitempty"`
	Call        *Call          `json:"call,omitempty"`
	Base        *git.Snapshot  `json:"base,omitempty"`
	Work        *git.Merge     `json:"work,omitempty"`
	MergeFix    *MergeFix      `json:"mend,omitempty"`
	Gate        *Gate          `json:"gate,omitempty"`
	Found       *Found         `json:"found,omitempty"`
	Verdict     *Verdict       `json:"verdict,omitempty"`
	Round       *Round         `json:"round,omitempty"`
	Turn        *Turn          `json:"turn,omitempty"`
	Findings    []Finding      `json:"findings,omitempty"` // those of the job that it adds or changes, without a verdict
	Flags       []Flag         `json:"flags,omitempty"`
	Facts       []string       `json:"facts,omitempty"`
	Steer       *Steer         `json:"steer,omitempty"`
	Outcome     *Outcome       `json:"outcome,omitempty"`
	Result      *Result        `json:"result,omitempty"`
	Delivery    *Delivery      `json:"delivery,omitempty"`
	Branching   *Branching     `json:"branching,omitempty"`
	Publication *Publication   `json:"publication,omitempty"`
	Activity    *Activity      `json:"activity,omitempty"`
	Pipeline    *Pipeline      `json:"pipeline,omitempty"`
	Memory      string         `json:"memory,omitempty"`
	Suggestions []Suggestion   `json:"suggestions,omitempty"`
	Carried     []Carried      `json:"carried,omitempty"`
	Scripts     []Repro        `json:"scripts,omitempty"` // how each came out, on the tree that it names
	Holding     []string       `json:"holding,omitempty"` // the ids of the blocking findings that reproduce
	Destination *Destination   `json:"destination,omitempty"`
	Trespass    []string       `json:"trespass,omitempty"` // other squads' files, whose changes the fence took out
	Finders     []string       `json:"finders,omitempty"`  // the members who are to confirm the fix of their findings
	FixRun      string         `json:"fix_run,omitempty"`  // the run that fixes a review's findings

	Summary json.RawMessage `json:"summary,omitempty"` // of an Ended event: what lists of runs show; see package history
}

// JobID names a line of work with its own findings and authors: a subtask
// ("api"), a part of one ("api:merge") or a part of the run (":integration").
type JobID string

// The jobs that belong to no subtask.
const (
	Baseline    JobID = ":baseline"
	Planning    JobID = ":plan"
	Integration JobID = ":integration"
)

// Applying is the job that reconciles a result with the user's files. It has a worktree of its own, as a subtask does.
const Applying JobID = "_apply"

// Subtask is the id of the subtask that the job belongs to, or "".
func (j JobID) Subtask() string {
	id, _, _ := strings.Cut(string(j), ":")
	return id
}

// MergeJob is the job that merges the work which the subtask depends on.
func MergeJob(subtask string) JobID { return JobID(subtask + ":merge") }

// String is the job's name for people.
func (j JobID) String() string {
	if squad := j.Squad(); squad != "" {
		return "squad " + squad
	}
	if j == Applying {
		return "apply"
	}
	return strings.TrimSpace(strings.ReplaceAll(string(j), ":", " "))
}

// Step is what a call is for. Members see it as TEAM_STEP.
type Step string

// The steps.
const (
	StepPlan      Step = "plan"
	StepAudit     Step = "audit"
	StepQuestions Step = "questions"
	StepApprove   Step = "approve"
	StepExecute   Step = "execute"
	StepVerify    Step = "verify"
	StepDecide    Step = "decide"
	StepReconcile Step = "reconcile"
	StepTriage    Step = "triage"
	StepReview    Step = "review"
)

// Status is where a run or a job stands.
type Status string

// The statuses of a run.
const (
	Running    Status = "running"
	Waiting    Status = "waiting" // running, with a request open
	Done       Status = "done"
	Failed     Status = "failed"
	Unverified Status = "unverified"
	Stopped    Status = "stopped"
)

// The statuses of a job, besides Failed and Unverified.
const (
	Pending  Status = "pending"
	Working  Status = "working"
	Verified Status = "verified"
	Accepted Status = "accepted"
	Skipped  Status = "skipped"
)

// Live reports whether an engine is at work on the run.
func (s Status) Live() bool { return s == Running || s == Waiting }

// Passed reports whether the job's work may be built on and integrated.
func (s Status) Passed() bool { return s == Verified || s == Accepted }
