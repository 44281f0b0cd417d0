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
	for _, now := range p.Subtasks {
		id := journal.JobID(now.ID)
		was, known := before.Subtask(now.ID)
		if job := s.jobs[id]; job != nil && known && !was.SameWork(now) {
			job.respecify(was)
		}
		if !was.SameWork(now) || s.Job(id).Status == journal.Failed {
			s.reopen(id)
		}
	}
	for _, id := range s.Changes.Dropped {
		s.newRound(journal.JobID(id))
	}
}

// respecify notes that the job's spec is no longer was. A script may demand what only that spec did, so it holds nothing up.
func (j *Job) respecify(was plan.Subtask) {
	if j.Was == nil {
		j.Was = &was
	}
	j.Findings = slices.Clone(j.Findings)
	for i, f := range j.Findings {
		if f.Repro.IsProved() {
			j.Findings[i].Repro = &journal.Repro{
				Script: f.Repro.Script, Status: journal.NotRun, Tree: f.Repro.Tree, Why: "the spec has changed since it last ran",
			}
		}
	}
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
