package runstate

import (
	"slices"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// Note is something that the user told the executors and verifiers of one job or, with no job, of all.
type Note struct {
	Job  journal.JobID
	Text string
}

// Steering is all that people have said to a run.
type Steering struct {
	Notes   []Note
	Wishes  []string // about the plan; each adds to the task
	Replans []journal.Event
	Changes *plan.Changes // that the latest replan made; nil without one

	adopted    *plan.Plan
	replanning bool
}

// Replanning reports whether the work is held up for a new plan.
func (s *State) Replanning() bool { return s.replanning }

// Adopted is the plan that work is done under, or nil. A replan leaves it until the new one is agreed.
func (s *State) Adopted() *plan.Plan { return s.adopted }

// NotesFor returns the notes that concern the job.
func (s *State) NotesFor(job journal.JobID) (notes []string) {
	for _, n := range s.Notes {
		if n.Job == "" || n.Job == job || n.Job == journal.JobID(job.Subtask()) {
			notes = append(notes, n.Text)
		}
	}
	return notes
}

func (s *State) addSteer(e journal.Event) {
	switch e.Type {
	case journal.Told:
		s.Notes = append(s.Notes, Note{e.Job, e.Steer.Text})
	case journal.Answered:
		if e.Steer != nil {
			s.Notes = append(s.Notes, Note{Text: e.Steer.Text})
		}
	case journal.Wished:
		s.Wishes = append(s.Wishes, e.Steer.Text)
	case journal.Replanned:
		s.Wishes, s.Replans = append(s.Wishes, e.Steer.Text), append(s.Replans, e)
		s.replanning = true
		// A subtask's request stays open until the new plan shows whether its work is still wanted.
		s.withdraw(func(open journal.Event) bool { return open.Job.Subtask() == "" })
		s.reopen(journal.Integration)
	case journal.Reopened:
		s.reopen(e.Job)
		job := s.jobs[e.Job]
		job.Retry, job.sentBack = *e.Steer, !e.Steer.Mine
		job.Retried = !e.Steer.Mine
		if e.Steer.Mine {
			job.Head, job.Summary = e.Steer.Work, ""
			job.addAccount(Account{Member: journal.Person, Text: "Mended by hand.", Changed: true})
			job.ByHand, job.Unsaved = true, false
		}
		if e.Steer.Text != "" {
			s.Notes = append(s.Notes, Note{e.Job, e.Steer.Text})
		}
	case journal.Overruled:
		s.jobs[e.Job].Overrule = e.Steer
		s.withdraw(func(open journal.Event) bool { return open.Job == e.Job })
	case journal.Adopted:
		s.adopt(e.Plan)
	}
}

// adopt reopens each subtask whose spec differs from the one that it was begun under, and each that failed.
func (s *State) adopt(p *plan.Plan) {
	before := s.adopted
	s.adopted, s.replanning = p, false
	if before == nil {
		return
	}
	s.Changes = new(p.Compare(before))
	s.outdate(before, slices.Concat(s.Changes.Changed, s.Changes.Dropped))
	for _, now := range p.Subtasks {
		id := journal.JobID(now.ID)
		was, known := before.Subtask(now.ID)
		if job := s.jobs[id]; job != nil && known && !was.SameWork(now) && job.Was == nil {
			job.Was = &was
		}
		if !was.SameWork(now) || s.Job(id).Status == journal.Failed {
			s.reopen(id)
		}
	}
	for _, id := range s.Changes.Dropped {
		s.newRound(journal.JobID(id))
	}
}

// outdate notes that these subtasks of the earlier plan are changed or dropped. A script may demand what only their
// specs did, so it holds nothing up, in them or in a merge of them.
func (s *State) outdate(before *plan.Plan, ids []string) {
	if len(ids) == 0 {
		return
	}
	var jobs []journal.JobID
	for _, id := range ids {
		jobs = append(jobs, journal.JobID(id), journal.MergeJob(id))
		for _, dependent := range before.Dependents(id) {
			jobs = append(jobs, journal.MergeJob(dependent))
		}
	}
	outdated := map[string]bool{}
	for _, id := range jobs {
		for _, f := range s.Job(id).Findings {
			if f.Repro.IsProved() {
				outdated[f.Repro.Script] = true
			}
		}
		s.release(id, func(journal.Finding) bool { return true })
	}
	s.release(journal.Integration, func(f journal.Finding) bool {
		// The script of a regression demands only what worked before the run. That of a defect which was let through
		// holds nothing up, and tells whether the new result has it too.
		isLetThrough := f.Repro.Is(journal.Reproduced) && (!f.Blocking || f.State != journal.Open)
		return outdated[f.Repro.Script] || !f.Repro.IsRegression() && !isLetThrough
	})
	if whole := s.jobs[journal.Integration]; whole != nil {
		whole.Message = "" // it describes the work of the earlier plan
	}
}

// release makes those of the job's proved scripts that are outdated count as never run.
func (s *State) release(id journal.JobID, isOutdated func(journal.Finding) bool) {
	job := s.jobs[id]
	if job == nil {
		return
	}
	job.Findings = slices.Clone(job.Findings)
	for i, f := range job.Findings {
		if f.Repro.IsProved() && isOutdated(f) {
			job.Findings[i].Repro = f.Repro.Outdated("the spec has changed since it last ran")
		}
	}
}

// PassedSubtasks lists, in order, each subtask that has passed and whose dependencies have all passed too.
func (s *State) PassedSubtasks() (passed []plan.Subtask) {
	if s.adopted == nil {
		return nil
	}
	lacking := func(id string) bool {
		return !slices.ContainsFunc(passed, func(t plan.Subtask) bool { return t.ID == id })
	}
	for _, t := range s.adopted.Ordered() {
		if s.Job(journal.JobID(t.ID)).Status.Passed() && !slices.ContainsFunc(t.DependsOn, lacking) {
			passed = append(passed, t)
		}
	}
	return passed
}

// Overruled has a line for each of these subtasks that was accepted, and not verified.
func (s *State) Overruled(isWanted func(subtask string) bool) (lines []string) {
	if s.adopted == nil {
		return nil
	}
	for _, subtask := range s.adopted.Subtasks {
		if job := s.Job(journal.JobID(subtask.ID)); job.Status == journal.Accepted && isWanted(subtask.ID) {
			lines = append(lines, subtask.ID+" was accepted over its verifier, "+job.Reason)
		}
	}
	return lines
}

// IsDropped reports whether the job is of a subtask that a replan has taken out, so that its work is in no result.
func (s *State) IsDropped(job journal.JobID) bool {
	if s.adopted == nil || job.Subtask() == "" || job.Squad() != "" || job == journal.Applying {
		return false
	}
	_, planned := s.adopted.Subtask(job.Subtask())
	return !planned
}

// reopen begins a new round for the job, for all that depend on it, and for the integration. Their work is kept.
func (s *State) reopen(id journal.JobID) {
	ids := []journal.JobID{id, journal.Integration}
	changing := map[string]bool{} // squads whose proof no longer holds
	if s.adopted != nil {
		for _, dependent := range s.adopted.Dependents(id.Subtask()) {
			ids = append(ids, journal.JobID(dependent))
		}
		for _, t := range s.adopted.Subtasks {
			if t.Kind != plan.Question && slices.Contains(ids, journal.JobID(t.ID)) {
				changing[t.Squad] = true
			}
		}
	}
	// A merge of dependencies that stands is not paid for again.
	if job := s.Job(id); job.Head.Commit == "" || job.Opened != job.Round {
		ids = append(ids, id+":merge")
	}
	for id, job := range s.jobs {
		if id.Squad() != "" && (job.Status != journal.Verified || changing[id.Squad()]) {
			ids = append(ids, id)
		}
	}
	s.Tickets = slices.Clone(s.Tickets)
	for i := range s.Tickets {
		s.Tickets[i].Unaided = 0
	}
	s.newRound(slices.Compact(ids)...)
}

func (s *State) newRound(ids ...journal.JobID) {
	for _, id := range ids {
		if job := s.jobs[id]; job != nil {
			job.Outcome, job.Round = journal.Outcome{Status: journal.Pending}, job.Round+1
			job.Retry, job.Overrule, job.Ticket, job.Pinned = journal.Steer{}, nil, nil, false
			job.Stood, job.Waited, job.Retried = nil, false, false
		}
	}
	s.withdraw(func(open journal.Event) bool {
		return slices.Contains(ids, open.Job) || slices.Contains(ids, journal.JobID(open.Job.Subtask()))
	})
	s.Result, s.Answer, s.Reconciling = nil, "", false
}
