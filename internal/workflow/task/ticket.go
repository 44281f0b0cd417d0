package task

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
)

const (
	// ticketsPerDefect is how often models get one defect before a person does.
	ticketsPerDefect = 2
	ticketOutput     = 4 << 10
)

// ticketer sends a red gate back to the squad that is to blame.
type ticketer struct {
	run    *engine.Run
	calls  *call.Caller
	agreed *agreement
	briefs *briefer

	ticketMu   sync.Mutex
	lastTicket int
}

// raise turns the job's red gate into a ticket for owner or, when that is "", for whomever the output points at.
// A ticket with a subtask has reopened it. One without names nobody, and is the reconciler's.
func (tk *ticketer) raise(ctx context.Context, j *job, owner string) (*journal.Ticket, error) {
	return engine.Step[*journal.Ticket]{
		Name: "ticket", Inputs: []string{j.head.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			check := j.setback.Gate.LastCheck()
			output, _ := os.ReadFile(tk.run.Path(check.Log)) // without it, the evidence names nobody
			files, err := tk.run.Repo.Files(ctx, j.head.Commit)
			if err != nil {
				return journal.Event{}, err
			}
			blame := squad.Assign(tk.agreed.squads, tk.agreed.plan.Contract, files, string(output))
			t := &journal.Ticket{
				Command: check.Command, Output: sanitize.Text(string(output[max(0, len(output)-ticketOutput):])),
				Files: blame.Files, Clauses: blame.Clauses, Dir: j.space.Dir,
			}
			to := "the reconciler, since the evidence names no squad"
			if lane := tk.agreed.lane(cmp.Or(owner, blame.Squad)); cmp.Or(owner, blame.Squad) != "" && len(lane) > 0 {
				subtask, err := tk.culprit(ctx, lane, blame.Files)
				if err != nil {
					return journal.Event{}, err
				}
				t.Squad, t.Subtask = subtask.Squad, subtask.ID
				if to = t.Squad + " (" + t.Subtask + ")"; blame.Seam && owner == "" {
					to += ", the provider at the seam"
				}
			}
			earlier := engine.Look(tk.run, func(s *runstate.State) journal.Ticket { return s.TicketFor(t.Command, t.Squad) })
			if t.ID, t.Attempt = earlier.ID, earlier.Attempt+1; t.ID == "" {
				t.ID = tk.nextTicketID()
			}
			if t.Subtask != "" && earlier.Unaided >= ticketsPerDefect {
				halt := engine.Halted(journal.Stopped, "ticket %s has been to %s %d times, and %s, so it needs a person", t.ID, t.Squad, earlier.Attempt, check).
					Hint("its output is in %s", tk.run.Path(check.Log))
				halt.Hints = append(halt.Hints, waysOn(tk.run, journal.JobID(t.Subtask))[:2]...)
				return journal.Event{}, halt
			}
			if t.Subtask != "" && earlier.Unaided > 0 {
				if err := tk.triage(ctx, j, t); err != nil {
					return journal.Event{}, err
				}
				to += ", for " + t.Member + ": " + sanitize.Line(t.Advice, 300)
			}
			return journal.Event{Type: journal.Ticketed, Ticket: t, Text: fmt.Sprintf("ticket %s, attempt %d: %s; it goes to %s", t.ID, t.Attempt, check, to)}, nil
		},
		Result: func(event journal.Event) *journal.Ticket { return event.Ticket },
	}.Take(j.Scope)
}

// nextTicketID never gives two lanes the same id, though neither's ticket is on record yet.
func (tk *ticketer) nextTicketID() string {
	tk.ticketMu.Lock()
	defer tk.ticketMu.Unlock()
	for _, t := range engine.Look(tk.run, func(s *runstate.State) []journal.Ticket { return s.Tickets }) {
		var n int
		_, _ = fmt.Sscanf(t.ID, "T%d", &n)
		tk.lastTicket = max(tk.lastTicket, n)
	}
	tk.lastTicket++
	return fmt.Sprintf("T%d", tk.lastTicket)
}

// culprit is the lane's last subtask that changed one of the files, or else its last.
func (tk *ticketer) culprit(ctx context.Context, lane []plan.Subtask, files []string) (plan.Subtask, error) {
	for _, s := range slices.Backward(lane) {
		job := tk.run.Job(journal.JobID(s.ID))
		changes, err := tk.run.Repo.Changes(ctx, job.Base.Commit, job.Head.Commit)
		if err != nil || slices.ContainsFunc(changes, func(c git.Change) bool { return slices.Contains(files, c.Path) }) {
			return s, err
		}
	}
	return lane[len(lane)-1], nil
}
