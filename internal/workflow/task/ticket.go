package task

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// ticketsPerDefect is how often one defect is sent back to the same subtask or squad before the run stops for the
// user.
const ticketsPerDefect = 2

// ticketer sends a failure back to the subtask that is to blame.
type ticketer struct {
	log    *engine.Journal
	start  *journal.Start
	repo   *git.Repo
	team   *roster.Roster
	calls  *call.Caller
	trees  *workspace.Pool
	agreed *agreement
	briefs *briefer

	ticketMu   sync.Mutex
	lastTicket int
}

// complaint says who may be to blame when a job fails on work that other subtasks wrote. The failure itself is in
// the job's setback.
type complaint struct {
	// suspects are the subtasks that a ticket may reopen, in the plan's order.
	suspects []plan.Subtask
	// owner is the id of a squad, if the red command is that squad's acceptance command.
	owner string
	// ruling is set if the orchestrator or a squad's manager has already named the subtask to reopen.
	ruling *journal.Verdict
}

// sentBack is the error of a job whose ticket has reopened another subtask. The job runs again after that one's
// fix.
type sentBack struct{ *journal.Ticket }

func (s sentBack) Error() string { return "ticket " + s.ID + " has reopened " + s.Subtask }

// raise is the step that makes a ticket of the job's failure. It returns sentBack if the ticket reopens a subtask,
// and nil if the job must fix the failure itself.
func (tk *ticketer) raise(ctx context.Context, j *job, scope engine.Scope, c complaint) error {
	t, err := engine.Step[*journal.Ticket]{
		Name: "ticket", Inputs: []string{j.head.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			t, undecided, err := tk.draftTicket(ctx, j, c)
			if err == nil {
				err = tk.withinBounds(j, t)
			}
			if err == nil && c.ruling == nil && (undecided || t.Subtask != "" && tk.earlier(t).Unaided > 0) {
				err = tk.triage(ctx, j, scope, t, c)
			}
			if err == nil {
				err = tk.withinBounds(j, t)
			}
			if err != nil || t.Subtask == "" && t.FromSubtask() {
				return journal.Event{Type: journal.Noted, Ticket: t}, err
			}
			earlier := tk.earlier(t)
			t.ID, t.Attempt = earlier.ID, earlier.Attempt+1
			if t.ID == "" {
				t.ID = tk.nextTicketID()
			}
			return journal.Event{Type: journal.Ticketed, Ticket: t, Text: describeTicket(j, t)}, nil
		},
		Result: func(event journal.Event) *journal.Ticket { return event.Ticket },
	}.Take(scope)
	switch {
	case err != nil:
		return err
	case t.Subtask != "":
		return sentBack{t}
	}
	j.setback.Advice = t.Advice
	return nil
}

// raiseUpstream raises a ticket against the subtasks that a failed subtask depends on, in the two cases where they
// may be at fault: it has tried to change another squad's files, or it belongs to no squad, builds on a squad's
// work, and has a red gate.
func (tk *ticketer) raiseUpstream(ctx context.Context, j *job, try engine.Scope) error {
	if !tk.agreed.fenced() || j.step != journal.StepExecute {
		return nil
	}
	upstream := tk.agreed.upstream(j.subtask)
	if len(upstream) == 0 || j.setback.Trespass == nil && (j.setback.Gate == nil || !spansSquads(j.subtask, upstream)) {
		return nil
	}
	// An earlier release raised no ticket here. If the journal shows that the run went on without one, a resume
	// must too.
	_, retried := j.In("try", j.tries+1).Finished("turn")
	_, decided := j.In("decide", j.tries).Finished("verdict")
	if _, weighed := try.Finished("ticket"); !weighed && (retried || decided) {
		return nil
	}
	return tk.raise(ctx, j, try, complaint{suspects: upstream})
}

// spansSquads reports whether the subtask belongs to no squad, and builds on the work of one.
func spansSquads(s plan.Subtask, upstream []plan.Subtask) bool {
	return s.Squad == "" && slices.ContainsFunc(upstream, func(other plan.Subtask) bool { return other.Squad != "" })
}

func (tk *ticketer) earlier(t *journal.Ticket) journal.Ticket {
	return engine.Look(tk.log, func(s *runstate.State) journal.Ticket { return s.TicketFor(*t) })
}

// withinBounds returns a Halt that stops the run if this defect has been sent back ticketsPerDefect times since the
// user last stepped in.
func (tk *ticketer) withinBounds(j *job, t *journal.Ticket) error {
	earlier := tk.earlier(t)
	if t.Subtask == "" || earlier.Unaided < ticketsPerDefect {
		return nil
	}
	const spent = "ticket %s has been to %s %d times, and %s, so it needs a person"
	halt := engine.Halted(journal.Stopped, spent, earlier.ID, t.Subtask, earlier.Attempt, cause(j))
	if red := j.setback.Gate; red != nil {
		halt = halt.With(tk.log.OutputHint("its output", red.LastCheck().Log))
	}
	halt = halt.With(waysToRedo(tk.log, journal.JobID(t.Subtask))...)
	if t.FromSubtask() {
		halt = halt.Offer(retryWithNote(tk.start.Run, j.Job), "if the fault is in %s itself", j.Job)
	}
	return halt
}

// cause describes the job's failure in a few words, for messages about its ticket.
func cause(j *job) string {
	switch {
	case j.setback.Gate != nil:
		return j.setback.Gate.LastCheck().String()
	case j.setback.Trespass != nil:
		return j.Job.String() + " tried to mend another squad's files"
	default:
		return j.Job.String() + " cannot pass as it is"
	}
}

func describeTicket(j *job, t *journal.Ticket) string {
	to := "the reconciler"
	switch {
	case t.Squad != "":
		to = t.Squad + " (" + t.Subtask + ")"
	case t.Subtask != "":
		to = t.Subtask
	}
	text := fmt.Sprintf("ticket %s, attempt %d: %s; it goes to %s, %s", t.ID, t.Attempt, cause(j), to, t.Why)
	if t.Member != "" {
		text += ", for " + t.Member
	}
	if t.Advice != "" {
		text += ": " + sanitize.Line(t.Advice, 300)
	}
	return text
}

// nextTicketID returns an unused ticket id. It counts in memory too, because two jobs may each be raising a ticket
// that is not in the journal yet.
func (tk *ticketer) nextTicketID() string {
	tk.ticketMu.Lock()
	defer tk.ticketMu.Unlock()
	for _, t := range engine.Look(tk.log, func(s *runstate.State) []journal.Ticket { return s.Tickets }) {
		var n int
		_, _ = fmt.Sscanf(t.ID, "T%d", &n)
		tk.lastTicket = max(tk.lastTicket, n)
	}
	tk.lastTicket++
	return fmt.Sprintf("T%d", tk.lastTicket)
}
