package runstate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// State is what the events so far add up to.
type State struct {
	Dir    string // the run's folder
	Events []journal.Event
	Start  journal.Start
	Roster *roster.Roster
	journal.Outcome
	Steering

	Plan        *plan.Plan // the one that the jobs are of or, before any was adopted, the latest draft
	Draft       *plan.Plan // the latest, as its author wrote it
	Squads      []squad.Squad
	Tickets     []journal.Ticket
	Found       []journal.Found
	Suggestions []journal.Suggestion
	FixRun      string                         // of a review: the run that fixes its findings
	Answer      string                         // of a run that was asked one
	Result      *journal.Result                // nil until there is one, and once more work makes it out of date
	Branch      *journal.Result                // what the run's branch was last set to
	Applied     []journal.Delivery             // those that were not undone, oldest first
	Brought     map[journal.JobID]git.Snapshot // each subtask's work as those last brought it
	Held        *git.Held                      // what the user's files hold; nil except in a state from Seen
	InFlight    *journal.Delivery              // begun and not known to have finished
	Commit      string                         // the commit that --commit made
	Committed   int                            // how many of Applied are in a commit

	Branching   *journal.Branching   // the latest
	Publication *journal.Publication // likewise
	Reconciling bool                 // the result is to be merged with the user's files, and nothing else is to be done

	Calls  int // started, failed ones too
	Usage  backend.Usage
	priced int

	jobs     map[journal.JobID]*Job
	byKey    map[string]int
	started  map[string]journal.Call // the latest start of each call that has not finished
	attempts map[attemptKey]int
	spoken   map[string]bool // channels on which a call has finished
	lastEnd  int
	requests requests

	reconciled bool // one of Applied wrote the reconciler's merge
}

type attemptKey struct {
	subtask string
	step    journal.Step
}

// NewState returns the state of an empty journal in dir.
func NewState(dir string) *State {
	return &State{
		Dir: dir, jobs: map[journal.JobID]*Job{}, byKey: map[string]int{}, started: map[string]journal.Call{},
		attempts: map[attemptKey]int{}, spoken: map[string]bool{}, requests: requests{declined: map[string]bool{}},
	}
}

// Add folds in the next event.
func (s *State) Add(e journal.Event) {
	s.Events = append(s.Events, e)
	if e.Key != "" {
		s.byKey[e.Key] = len(s.Events) - 1
	}
	if e.Job != "" {
		if s.jobs[e.Job] == nil {
			s.jobs[e.Job] = &Job{Outcome: journal.Outcome{Status: journal.Pending}}
		}
		s.jobs[e.Job].add(e)
	}
	switch e.Type {
	case journal.Started:
		s.Start, s.Outcome = *e.Start, journal.Outcome{Status: journal.Running}
	case journal.Dequeued:
		s.Start.Dequeue(*e.Start)
	case journal.Branched:
		s.Branching = e.Branching
	case journal.Published:
		s.Publication = e.Publication
	case journal.Reconciling:
		s.Reconciling = true
	case journal.Resumed:
		s.Outcome = journal.Outcome{Status: journal.Running}
		if e.Options != nil {
			s.Start.Options = *e.Options
		}
	case journal.Limited:
		s.Start.Options = s.Start.Options.With(*e.Limits)
	case journal.Paused:
		s.RetryAt = e.Outcome.RetryAt
	case journal.Staffed:
		s.Roster = e.Roster
	case journal.Planned, journal.Audited, journal.Adopted:
		if s.Draft = cmp.Or(e.Draft, e.Plan); e.Type == journal.Adopted || s.adopted == nil {
			s.Plan, s.Squads = e.Plan, e.Squads
		}
	case journal.Detected:
		// A later try takes the place of one that failed.
		s.Found = slices.DeleteFunc(slices.Clone(s.Found), func(f journal.Found) bool {
			return f.Failed != nil && f.Dir == e.Found.Dir && (f.Family == e.Found.Family || f.Test.Run == e.Found.Test.Run)
		})
		s.Found = append(s.Found, *e.Found)
	case journal.Suggested:
		s.Suggestions = e.Suggestions
	case journal.Ticketed:
		s.addTicket(*e.Ticket, e.Job)
	case journal.CallStarted, journal.CallFinished, journal.CallFailed:
		s.addCall(e)
	case journal.Produced:
		s.Result, s.Branch = e.Result, e.Result
	case journal.Opened, journal.Gated, journal.Judged:
		if s.outdatesResult(e) {
			s.Result = nil
		}
	case journal.Fixing:
		s.FixRun = e.FixRun
	case journal.Concluded:
		s.Answer = e.Call.Reply
	case journal.Delivering:
		s.InFlight = e.Delivery
	case journal.Delivered:
		s.addDelivery(e.Delivery)
	case journal.Committed:
		s.Commit, s.Committed = e.Delivery.Commit, len(s.Applied)
	case journal.Ended:
		s.Outcome = *e.Outcome
		s.Reconciling = s.Reconciling && s.Status == journal.Stopped
		if e.Outcome.Exit != interrupted {
			s.lastEnd = e.Seq
		}
	}
	s.addSteer(e)
	if s.requests.add(e); s.Status.Live() {
		if s.Status = journal.Running; len(s.requests.open) > 0 {
			s.Status = journal.Waiting
		}
	}
}

const interrupted = 130

func (s *State) outdatesResult(e journal.Event) bool {
	switch {
	case s.Result == nil || s.Reconciling:
		return false
	case e.Type == journal.Judged:
		return e.Verdict.Word == "fail"
	case e.Type == journal.Gated:
		// A gate that could not run may turn out red. One on the result mixed with the user's edits says nothing
		// about the result, and one at the apply of a run that has ended only refuses that apply.
		ofResult := e.Job != journal.Integration || e.Gate.Tree == s.Result.Tree
		return ofResult && e.Gate.Colour == journal.Red && s.Status.Live()
	}
	return true
}

func (s *State) addCall(e journal.Event) {
	c := *e.Call
	switch e.Type {
	case journal.CallStarted:
		s.Calls, s.RetryAt = s.Calls+1, time.Time{}
		s.started[c.ID] = c
		key := attemptKey{e.Job.Subtask(), c.Step}
		s.attempts[key] = max(s.attempts[key], c.Attempt)
	case journal.CallFinished:
		delete(s.started, c.ID)
		s.spoken[c.Channel] = true
	case journal.CallFailed:
		s.started[c.ID] = c
	}
	if s.Usage = s.Usage.Add(c.Usage); c.Usage.USD != nil {
		s.priced++
	}
}

// Seq is the number of the last event.
func (s *State) Seq() int {
	if len(s.Events) == 0 {
		return 0
	}
	return s.Events[len(s.Events)-1].Seq
}

// Finished returns the event that finished the step with this key.
func (s *State) Finished(key string) (journal.Event, bool) {
	i, ok := s.byKey[key]
	if !ok {
		return journal.Event{}, false
	}
	return s.Events[i], true
}

// Unfinished returns the latest try at a call that was started and never answered.
// Its Class is empty or Interrupted when it was cut off rather than failed.
func (s *State) Unfinished(id string) (journal.Call, bool) {
	c, ok := s.started[id]
	return c, ok
}

// Attempts is the number of calls of this step that the job's subtask has had.
func (s *State) Attempts(job journal.JobID, step journal.Step) int {
	return s.attempts[attemptKey{job.Subtask(), step}]
}

// Spoken reports whether a call has finished on the channel, so that the member knows the job.
func (s *State) Spoken(channel string) bool { return s.spoken[channel] }

// Stale reports whether the run has ended since e, which makes a resume a request to try again.
func (s *State) Stale(e journal.Event) bool { return e.Seq < s.lastEnd }

// Budget is the most that the run may spend, or nil.
func (s *State) Budget() *float64 {
	if s.Start.Options.BudgetUSD != nil || s.Roster == nil {
		return s.Start.Options.BudgetUSD
	}
	return s.Roster.Rules.BudgetUSD
}

// Spent is the dollars of the calls whose cost is known.
func (s *State) Spent() float64 { return *cmp.Or(s.Usage.USD, new(0.0)) }

// CostComplete reports whether Spent covers every call.
func (s *State) CostComplete() bool { return s.priced == s.Calls }

// Job returns a copy of the job's state.
func (s *State) Job(id journal.JobID) Job {
	j := s.jobs[id]
	if j == nil {
		return Job{Outcome: journal.Outcome{Status: journal.Pending}}
	}
	return *j
}

// JobIDs lists the jobs that have any event.
func (s *State) JobIDs() []journal.JobID { return slices.Sorted(maps.Keys(s.jobs)) }

// Reviewers are the jobs of a review's reviewers. There are never more of them than members.
func (s *State) Reviewers() []journal.JobID {
	if s.Start.Review == nil || s.Roster == nil {
		return nil
	}
	jobs := make([]journal.JobID, min(s.Start.Review.Reviewers, max(1, len(s.Roster.Members))))
	for i := range jobs {
		jobs[i] = journal.JobID(fmt.Sprintf("reviewer-%d", i+1))
	}
	return jobs
}

// Last returns the job's latest event of this type, or the zero Event.
func (s *State) Last(job journal.JobID, t journal.Type) journal.Event {
	for i := len(s.Events) - 1; i >= 0; i-- {
		if e := s.Events[i]; e.Job == job && e.Type == t {
			return e
		}
	}
	return journal.Event{}
}

// Pipeline returns what the run is to do, or nil for a run of another kind.
func (s *State) Pipeline() *journal.Pipeline { return s.Last("", journal.Chained).Pipeline }

// Contested says what the auditor still objected to in the latest draft, or is "".
func (s *State) Contested() string {
	contested := s.Last(journal.Planning, journal.Contested)
	if contested.Seq < s.Last(journal.Planning, journal.Planned).Seq {
		return ""
	}
	return contested.Text
}
