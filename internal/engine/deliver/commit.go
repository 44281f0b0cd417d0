package deliver

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/git"
	"agent-team/internal/github/quiet"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// commit commits what the run has applied, and nothing else, on the user's branch.
func (dv *Deliverer) commit(ctx context.Context, a application) error {
	applied, err := dv.uncommitted(ctx)
	if err != nil {
		return err
	}
	if len(applied) == 0 {
		return dv.warnOfUnusedMessage(ctx, a.message)
	}
	// The run may have been applied several times. Its changes are added up one by one, so that the commit does not
	// include what the user edited or restored in between.
	before, after := applied[0].Before, applied[0].After
	for _, d := range applied[1:] {
		remaining, err := dv.repo.Remaining(ctx, before.Commit, after.Commit, d.Before.Commit)
		if err != nil {
			return err
		}
		merge, err := dv.repo.Replay(ctx, remaining.Commit, d.Before.Commit, d.After.Commit)
		if err != nil {
			return err
		}
		if len(merge.Conflicts) > 0 {
			paths := strings.Join(merge.Conflicts, ", ")
			return engine.Halted(journal.Done, "applied, but not committed: it is mixed with your edits in %s", paths)
		}
		after = merge.Snapshot
	}
	if before.Tree == after.Tree {
		return nil
	}
	commit, err := dv.commitChecked(ctx, a, before, after)
	_, halted := errors.AsType[*engine.Halt](err)
	if err != nil && !halted && !errors.Is(err, git.ErrHeadMoved) && ctx.Err() == nil {
		err = onlyApplied("%v", err)
	}
	if err != nil {
		return err
	}
	_, err = dv.log.Append(journal.Event{
		Type: journal.Committed, Delivery: &journal.Delivery{Commit: commit}, Text: "committed as " + commit[:12],
	})
	return err
}

func onlyApplied(format string, args ...any) *engine.Halt {
	return engine.Halted(journal.Done, "applied, but not committed: "+format, args...).
		Hint("review the change with git diff, and commit it yourself")
}

// commitChecked commits the change. The commit lacks the user's uncommitted files, and a hook may edit it,
// so its tree is checked before the hooks run, and again if they have changed it.
func (dv *Deliverer) commitChecked(ctx context.Context, a application, before, after git.Snapshot) (string, error) {
	plan, err := dv.repo.PlanCommit(ctx, before.Commit, after.Commit, dv.commitMark())
	if err != nil {
		return "", err
	}
	if plan.Made != "" {
		return plan.Made, dv.repo.FinishCommit(ctx, plan.Made)
	}
	if moved, err := dv.moved(ctx, a); err != nil || moved != "" {
		return "", cmp.Or[error](err, onlyApplied("%s", moved))
	}
	const alone = "the commit lacks your uncommitted files: gating it alone"
	draft := checkedDraft{Draft: git.Draft{Files: plan.Files, Message: cmp.Or(a.message, a.result.Message)}}
	// A commit of a reconciled merge holds the reconciler's changes too.
	a.work = a.work.Reconciled(engine.Look(dv.log, (*runstate.State).IsReconciled))
	draft.pass, err = dv.checkCommit(ctx, a, candidate{plan.Files, plan.Parent, alone}, "on the commit alone")
	if err == nil {
		draft.Draft, err = dv.trees.RunCommitHooks(ctx, plan.On, plan.Parent, dv.masked(draft.Draft))
	}
	if err == nil && draft.Files.Tree != plan.Files.Tree {
		draft.pass, err = dv.acceptEdits(ctx, a, plan, draft.Draft)
	}
	if err != nil {
		return "", err
	}
	return dv.commitHere(ctx, plan, draft)
}

// acceptEdits checks a commit that a hook has edited, and brings the user's files up to it.
func (dv *Deliverer) acceptEdits(
	ctx context.Context, a application, plan git.PlannedCommit, edited git.Draft,
) (check.Pass, error) {
	const news = "a hook changed the commit: gating it"
	pass, err := dv.checkCommit(ctx, a, candidate{edited.Files, plan.Parent, news}, "with what a hook changed")
	if err == nil {
		err = dv.repo.CheckPlan(ctx, plan, edited)
	}
	if err == nil {
		err = dv.takeHooksEdits(ctx, a, plan.Files, checkedDraft{edited, pass})
	}
	return pass, err
}

// checkCommit returns a *Halt unless the files may be committed.
func (dv *Deliverer) checkCommit(ctx context.Context, a application, c candidate, how string) (check.Pass, error) {
	v, err := dv.check(ctx, a, c)
	if err == nil && !v.passed {
		err = dv.withOutput(onlyApplied("%s %s", how, v.Trouble()), v)
	}
	return v.pass, err
}

// commitMark is that of a commit of all that is applied now. Something must be.
func (dv *Deliverer) commitMark() git.Mark {
	last := engine.Look(dv.log, func(s *runstate.State) journal.Delivery { return s.Applied[len(s.Applied)-1] })
	return git.MarkOf(last.Before, last.After)
}

// uncommitted returns the run's writes to the user's files that their branch does not contain. The journal's record
// of a commit is trusted only while that commit is still in the branch's history.
func (dv *Deliverer) uncommitted(ctx context.Context) ([]journal.Delivery, error) {
	state := dv.log.State()
	head, err := dv.repo.Head(ctx)
	if err != nil || head.Commit == "" || len(state.Applied) == 0 {
		return state.Applied, err
	}
	applied, newest := state.Applied, len(state.Applied)-2 // the last is left to PlanCommit, which knows its own commit
	if state.Commit != "" {
		stands, err := dv.repo.Descends(ctx, head.Commit, state.Commit)
		if err != nil {
			return nil, err
		}
		if stands {
			applied = applied[state.Committed:]
			newest = len(applied) - 2
		} else {
			// The recorded commit is gone, but the user may have amended or rebased it, so its changes are looked
			// for too.
			newest = max(newest, state.Committed-1)
		}
	}
	for i := newest; i >= 0; i-- {
		d := applied[i]
		committed, err := dv.repo.HasChange(ctx, head.Commit, d.Before, d.After)
		if err != nil || committed && d.Before.Tree != d.After.Tree {
			return applied[i+1:], err
		}
	}
	return applied, nil
}

// CommitMessage returns the message that the user gave, or else the one that a judge proposed, or else one made
// from the task and the plan's summary. Only the user's own can close an issue or notify somebody.
func (dv *Deliverer) CommitMessage(proposed, summary string) string {
	if own := dv.start.Options.Message; own != "" {
		return strings.TrimSpace(sanitize.Text(own))
	}
	if proposed != "" {
		return quiet.Message(strings.TrimSpace(sanitize.Text(proposed)))
	}
	subject, body := render.Title(dv.start.Task), cmp.Or(summary, dv.start.Task)
	if dv.start.Source != nil {
		// A task from an issue or a pull request quotes other people at length, so it is not used as the body.
		body = summary
	}
	message := sanitize.Line(subject, 72)
	if body = strings.TrimSpace(sanitize.Text(body)); body != message && body != "" {
		message += "\n\n" + body
	}
	return quiet.Message(message)
}
