package task

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
)

// These are the most bytes that a ticket stores of a gate's output, and of the diff of an attempted fix.
const (
	ticketOutput = 4 << 10
	ticketDiff   = 16 << 10
)

// draftTicket makes a ticket from the job's failure, and addresses it to the subtask that the evidence points at.
// If the ticket names no subtask, the job must fix the failure itself, unless undecided is true: then a model must
// be asked who is at fault.
func (tk *ticketer) draftTicket(
	ctx context.Context, j *job, c complaint,
) (t *journal.Ticket, undecided bool, err error) {
	t = &journal.Ticket{From: j.Job, Dir: j.space.Dir}
	// The ticket names the job's worktree, so that must hold the failing files. The gate ran in a separate
	// checkout.
	if err := j.space.Enter(ctx, j.place()); err != nil {
		return t, false, err
	}
	var blame squad.Blame
	if red := j.setback.Gate; red != nil {
		blame, err = tk.readOutput(ctx, j, red.LastCheck(), t)
	}
	switch {
	case err != nil:
		return t, false, err
	case c.ruling != nil:
		tk.address(t, c.ruling.Reopen, "as "+c.ruling.Member+" has decided")
		t.Advice = c.ruling.Reason
		return t, false, nil
	case j.setback.Trespass != nil:
		return t, false, tk.addressAttemptedFix(ctx, j, c, t)
	case c.owner != "":
		return t, false, tk.addressSquad(ctx, t, c, c.owner, "whose own acceptance it is")
	}
	if t.FromSubtask() {
		changed, err := tk.repo.Changed(ctx, j.base, j.head)
		its := func(file string) bool { return !squad.IsTest(file) && slices.Contains(changed, file) }
		if err != nil || slices.ContainsFunc(blame.Files, its) {
			return t, false, err
		}
	}
	why := "whose files the output names"
	if blame.Seam {
		why = "the provider at the seam"
	}
	if err := tk.addressSquad(ctx, t, c, blame.Squad, why); err != nil || t.Subtask != "" {
		return t, false, err
	}
	if last := engine.Look(tk.log, func(s *runstate.State) journal.Ticket { return s.OpenTicketOf(j.Job) }); last.Unaided > 0 {
		if tk.address(t, last.Subtask, "as the last one did"); t.Subtask != "" {
			return t, false, nil
		}
	}
	t.Why = "since the evidence names no squad"
	// A failed merge is left to the reconciler if the plan has no contract and the output names no file. A model
	// that was asked whom to blame would have nothing to go on, and the reconciler may change any file.
	return t, t.FromSubtask() || len(tk.agreed.plan.Contract) > 0 || len(t.Files) > 0, nil
}

func (tk *ticketer) readOutput(ctx context.Context, j *job, check journal.Check, t *journal.Ticket) (squad.Blame, error) {
	files, err := tk.repo.Files(ctx, j.head.Commit)
	output := tk.trees.RelativeLog(check)
	blame := squad.Assign(tk.agreed.squads, tk.agreed.plan.Contract, files, output)
	t.Command, t.Output = check.Command, sanitize.Text(output[max(0, len(output)-ticketOutput):])
	t.Files, t.Clauses = blame.Files, blame.Clauses
	return blame, err
}

// addressAttemptedFix is for a job that changed another squad's files. If it edited existing files of a squad that it
// depends on, it was probably fixing that squad's bug, so the ticket goes there with the diff. A file that it only
// added does not count as such a fix.
func (tk *ticketer) addressAttemptedFix(ctx context.Context, j *job, c complaint, t *journal.Ticket) error {
	changes, err := tk.repo.Changes(ctx, j.head.Commit, j.setback.WithTrespass.Commit)
	for _, change := range changes {
		if err == nil && t.Subtask == "" && change.Status != 'A' {
			t.Files = []string{change.Path}
			err = tk.addressSquad(ctx, t, c, squad.Owner(tk.agreed.squads, change.Path), "which owns them")
		}
	}
	if err != nil || t.Subtask == "" {
		return err
	}
	diff, err := tk.repo.Diff(ctx, j.head.Commit, j.setback.WithTrespass.Commit, git.ForReading)
	t.Files, t.Diff = j.setback.Trespass, sanitize.Text(diff[:min(len(diff), ticketDiff)])
	return err
}

// addressSquad addresses the ticket to one of the squad's subtasks among c.suspects: the last that changed a file
// which the ticket names, or else the last of all. If the squad has none there, the ticket is left unchanged.
func (tk *ticketer) addressSquad(ctx context.Context, t *journal.Ticket, c complaint, id, why string) error {
	isOutside := func(s plan.Subtask) bool { return s.Squad != id || id == "" }
	inSquad := slices.DeleteFunc(slices.Clone(c.suspects), isOutside)
	if len(inSquad) == 0 {
		return nil
	}
	for _, s := range slices.Backward(inSquad) {
		job := tk.log.Job(journal.JobID(s.ID))
		changed, err := tk.repo.Changed(ctx, job.Base, job.Head)
		if err != nil || slices.ContainsFunc(changed, func(file string) bool { return slices.Contains(t.Files, file) }) {
			tk.address(t, s.ID, why)
			return err
		}
	}
	tk.address(t, inSquad[len(inSquad)-1].ID, why)
	return nil
}

// address assigns the ticket to the subtask with this id, for the reason why. If the plan has no such subtask, the
// ticket is assigned to none.
func (tk *ticketer) address(t *journal.Ticket, id, why string) {
	s, _ := tk.agreed.plan.Subtask(id)
	t.Squad, t.Subtask, t.Why = s.Squad, s.ID, why
}
