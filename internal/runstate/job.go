package runstate

import (
	"cmp"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// Job is where one line of work stands.
type Job struct {
	journal.Outcome
	Base, Head git.Snapshot

	Conflicts []string        // that it was opened with
	Round     int             // how often it has been reopened
	Opened    int             // the round that Base and Head are of
	Retried   bool            // a person began this round, to have the job done again
	Retry     journal.Steer   // what the person who reopened it asked for
	Ticket    *journal.Ticket // that reopened it
	Pinned    bool            // a ticket has been at work: Base stays, whatever its dependencies have become
	Stood     *Standing       // before that ticket
	Waited    bool            // this round follows the fix for a ticket of its own, so its work is judged again as it is
	Blamed    []string        // the subtasks that its tickets have gone to
	Overrule  *journal.Steer  // set once a person has accepted it

	Unsaved bool   // a worker has been at it since Head
	ByHand  bool   // Head holds a fix by the user
	Passed  string // the latest tree that a judge passed, as it was carried forward

	Executor string
	Tier     roster.Tier // that the executor was taken from
	Verifier string
	Attempts int
	Reworks  int    // the attempts that followed a setback, and not a new plan or a dependency's new work
	Summary  string // the executor's latest reply
	Accounts []Account
	Message  string           // the latest that a judge proposed for the commit
	Ruling   *journal.Verdict // the latest, of any judge
	Was      *plan.Subtask    // the spec that its work was done for, from a replan until it passes
	Gates    []journal.Gate
	Findings []journal.Finding
	Flags    []journal.Flag // on the latest work
	Raised   []journal.Flag // on any

	writers      []string // an entry for each worker call that may have changed a file
	sentBack     bool     // by a person or a ticket, so its next attempt is a rework
	passedBefore string   // Passed as it was before the latest pass
	beforeStrict *Job
}

func (j *Job) add(e journal.Event) {
	if len(e.Findings) > 0 {
		j.Findings = WithFindings(j.Findings, e.Findings)
	}
	switch e.Type {
	case journal.Opened:
		j.Outcome = journal.Outcome{Status: journal.Working}
		j.Base, j.Head, j.Opened = *e.Base, e.Work.Snapshot, j.Round
		if j.Conflicts = e.Work.Conflicts; j.Head.Tree == j.Base.Tree {
			j.writers, j.ByHand, j.Accounts, j.Flags = nil, false, nil, nil
		}
		if e.MergeFix != nil && *e.MergeFix == (journal.MergeFix{}) {
			j.Passed = j.Head.Tree
		}
		j.Unsaved = false
	case journal.Saved:
		if e.Key != "" && e.Work.Tree != j.Head.Tree { // partial work has no key, and no account
			j.noteChange()
		}
		j.Head, j.Unsaved = e.Work.Snapshot, false
	case journal.Tried:
		j.addTurn(e.Turn.Kind)
	case journal.SetAside:
		j.setAside()
	case journal.CallStarted, journal.CallFinished, journal.CallFailed:
		j.addCall(e.Type, e.Call)
	case journal.Gated:
		j.Gates = append(j.Gates, *e.Gate)
	case journal.Flagged:
		j.Flags, j.Raised = e.Flags, WithFlags(j.Raised, e.Flags)
	case journal.Judged:
		j.Findings, j.Ruling = WithFindings(j.Findings, e.Verdict.Findings), e.Verdict
		j.Flags, j.Raised = WithFlags(j.Flags, e.Verdict.Flags), WithFlags(j.Raised, e.Verdict.Flags)
		j.Message = cmp.Or(e.Verdict.Commit, j.Message)
		if e.Verdict.Word == "pass" {
			j.Passed, j.passedBefore = e.Verdict.On.Tree, j.Passed
		} else if e.Verdict.Overturns {
			j.Passed = j.passedBefore
		}
		if e.Work != nil {
			j.Head = e.Work.Snapshot
		}
	case journal.Settled:
		j.Outcome = *e.Outcome
		if j.Status.Passed() {
			j.Was = nil
		}
	}
}

func (j *Job) addTurn(kind journal.TurnKind) {
	if kind == journal.Strict {
		j.beforeStrict = new(*j)
	}
	if j.Attempts > 0 && (kind != journal.First || j.sentBack) {
		j.Reworks++
	}
	j.Attempts++
	j.sentBack = false
}

// RaisedOnSetAside is the Why of a finding that is about work which was discarded.
const RaisedOnSetAside = "it was raised on the strict round's work, which is set aside"

// setAside goes back to the work that had passed. What was found in the other work stays on record, and blocks nothing.
func (j *Job) setAside() {
	was := j.beforeStrict
	if was == nil {
		return
	}
	j.Head, j.Passed, j.Flags, j.Ruling = was.Head, was.Passed, was.Flags, was.Ruling
	j.Executor, j.Tier, j.Verifier, j.writers = was.Executor, was.Tier, was.Verifier, was.writers
	j.Summary, j.Accounts, j.Message = was.Summary, was.Accounts, was.Message
	if len(was.Gates) > 0 {
		j.Gates = append(slices.Clip(j.Gates), *was.LastGate())
	}
	j.Findings = WithFindings(j.Findings, was.Findings)
	for i := len(was.Findings); i < len(j.Findings); i++ {
		j.Findings[i].State, j.Findings[i].Why = journal.Late, RaisedOnSetAside
	}
}

func (j *Job) addCall(t journal.Type, c *journal.Call) {
	if t == journal.CallStarted {
		j.Outcome = journal.Outcome{Status: journal.Working}
	}
	if c.Step == journal.StepVerify && t != journal.CallFailed {
		j.Verifier = c.Member
	}
	if c.Mode != backend.Worker && c.Step != journal.StepExecute { // to answer a question is work too
		return
	}
	switch {
	case t == journal.CallStarted:
		j.Executor, j.Tier, j.Unsaved = c.Member, c.Tier, c.Mode == backend.Worker
		j.writers = append(j.writers[:len(j.writers):len(j.writers)], c.Member)
	case t == journal.CallFinished:
		j.Summary = strings.TrimSpace(sanitize.WithoutThinking(c.Reply))
		j.addAccount(Account{Member: c.Member, Text: j.Summary})
	case c.Idle && len(j.writers) > 0:
		j.writers = j.writers[:len(j.writers)-1]
	}
}

// WithFindings returns the ledger as it is after a verdict's findings.
func WithFindings(ledger, findings []journal.Finding) []journal.Finding {
	return merged(ledger, findings, func(f journal.Finding) string { return f.ID })
}

// WithFlags returns the flags as they are after a verdict's rulings.
func WithFlags(old, flags []journal.Flag) []journal.Flag {
	return merged(old, flags, func(f journal.Flag) string { return f.ID })
}

// merged returns a copy of old in which each of news has replaced its namesake, or else is added.
func merged[T any](old, news []T, id func(T) string) []T {
	all := slices.Clone(old)
	for _, item := range news {
		if i := slices.IndexFunc(all, func(have T) bool { return id(have) == id(item) }); i >= 0 {
			all[i] = item
		} else {
			all = append(all, item)
		}
	}
	return all
}

// Authors are the members whose edits may be in the job's work. A call that was cut off counts.
func (j Job) Authors() []string {
	return slices.Compact(slices.Sorted(slices.Values(j.writers)))
}

// OpenFindings are those that nobody has closed.
func (j Job) OpenFindings() []journal.Finding {
	return slices.DeleteFunc(slices.Clone(j.Findings), func(f journal.Finding) bool { return f.State != journal.Open })
}

// LastGate is the job's latest gate, or one with no colour and no checks when it has had none.
func (j Job) LastGate() *journal.Gate {
	if len(j.Gates) == 0 {
		return &journal.Gate{}
	}
	return &j.Gates[len(j.Gates)-1]
}
