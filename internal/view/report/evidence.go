package report

import (
	"path/filepath"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
)

// The types here repeat some of the journal's. Its shape is private and may change, and theirs may not.

// Check is one gate command and how it ended.
type Check struct {
	Command  string         `json:"command"`
	Colour   journal.Colour `json:"status"`
	Exit     int            `json:"exit"`
	TimedOut bool           `json:"timed_out"`
	Flaky    bool           `json:"flaky"` // it was red first, on the same files
	Seconds  float64        `json:"seconds"`
	Log      string         `json:"log"` // the path of its output

	ending string
}

func checkOf(s *runstate.State, c journal.Check) Check {
	return Check{
		Command: c.Command, Colour: c.Colour, Exit: c.Exit, TimedOut: c.TimedOut, Flaky: c.Flaked != nil, Seconds: c.Seconds,
		Log: filepath.Join(s.Dir, c.Log), ending: c.String(),
	}
}

// Flag is a fact about a subtask's tests or gates that the engine found itself.
type Flag struct {
	ID     string          `json:"id"`
	Kind   string          `json:"kind"`
	Detail string          `json:"detail"`
	Ruling *journal.Ruling `json:"ruling"` // null when it needs none and has none
	Why    string          `json:"reason"`
	Gate   *Check          `json:"gate"` // the command that showed it, if one did
}

// String is the flag's kind, and how it was ruled.
func (f Flag) String() string {
	switch {
	case f.Ruling == nil:
		return f.Kind + " (needs no ruling)"
	case *f.Ruling == journal.Needed:
		return f.Kind + " (not ruled on)"
	}
	return f.Kind + " (" + string(*f.Ruling) + ")"
}

func flagsOf(s *runstate.State, job runstate.Job) []Flag {
	all := []Flag{}
	for _, f := range job.Flags {
		flag := Flag{ID: f.ID, Kind: f.Kind, Detail: f.Detail, Ruling: orNull(f.Ruling), Why: f.Why}
		if f.Check != nil {
			flag.Gate = new(checkOf(s, *f.Check))
		}
		all = append(all, flag)
	}
	return all
}

// SubtaskFinding is a defect that a subtask's judge named, and what became of it.
type SubtaskFinding struct {
	ID       string               `json:"id"`
	By       string               `json:"by"`
	Blocking bool                 `json:"blocking"`
	Text     string               `json:"text"`
	State    journal.FindingState `json:"state"`
	Why      string               `json:"reason"` // for the latest ruling
	Repro    *Repro               `json:"repro"`
}

// Repro is the script that came with a finding, and how it last came out.
type Repro struct {
	Script  string              `json:"script"`
	Status  journal.ReproStatus `json:"status"`
	Proved  bool                `json:"proved"`  // it has reproduced, now or before a fix
	Output  string              `json:"output"`  // its end
	Outcome string              `json:"outcome"` // the same for people, with the reason

	Regression bool `json:"regression"` // it passes on the old code, and has failed on the work

	Proof string `json:"-"` // what it printed when it showed the defect, if it no longer does
}

func reproOf(r *journal.Repro) *Repro {
	if r == nil {
		return nil
	}
	repro := &Repro{
		Script: r.Script, Status: r.Status, Proved: r.Proved, Output: r.Output, Outcome: r.String(),
		Regression: r.IsRegression(),
	}
	if !r.Is(journal.Reproduced) {
		repro.Proof = r.Evidence()
	}
	return repro
}

func findingsOf(job runstate.Job) []SubtaskFinding {
	all := []SubtaskFinding{}
	for _, f := range job.Findings {
		all = append(all, SubtaskFinding{
			ID: f.ID, By: f.By, Blocking: f.Blocking, Text: f.Text, State: f.State, Why: f.Why, Repro: reproOf(f.Repro),
		})
	}
	return all
}

// Ticket is a red acceptance or integration gate, sent to whoever can mend it.
type Ticket struct {
	ID      string        `json:"id"`
	Command string        `json:"command"`
	Output  string        `json:"output"` // its end
	Files   []string      `json:"files"`
	Clauses []plan.Clause `json:"clauses"`
	Squad   *string       `json:"squad"`   // null when it went to the reconciler
	Subtask *string       `json:"subtask"` // that it reopened
	Dir     string        `json:"dir"`     // where the gate ran
	Attempt int           `json:"attempt"`
	Member  *string       `json:"member"` // whom the manager chose
	Advice  string        `json:"advice"`
	From    string        `json:"from"` // the job that raised it
	Fixed   bool          `json:"fixed"`
}

func tickets(s *runstate.State) []Ticket {
	all := []Ticket{}
	for _, t := range s.Tickets {
		all = append(all, Ticket{
			ID: t.ID, Command: t.Command, Output: t.Output, Files: orEmpty(t.Files), Clauses: orEmpty(t.Clauses), Squad: orNull(t.Squad),
			Subtask: orNull(t.Subtask), Dir: t.Dir, Attempt: t.Attempt, Member: orNull(t.Member), Advice: t.Advice,
			From: t.From.String(), Fixed: s.IsFixed(t),
		})
	}
	return all
}
