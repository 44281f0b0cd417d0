package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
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
	// Only the run's own change: the user may have edited or restored files between two deliveries.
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
	if _, halted := errors.AsType[*engine.Halt](err); err != nil && !halted && ctx.Err() == nil {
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
// so its tree is checked before, and again if it has come out otherwise.
func (dv *Deliverer) commitChecked(ctx context.Context, a application, before, after git.Snapshot) (string, error) {
	plan, err := dv.repo.PlanCommit(ctx, before.Commit, after.Commit)
	if err != nil {
		return "", err
	}
	const alone = "the commit lacks your uncommitted files: gating it alone"
	pass, err := dv.checkCommit(ctx, a, candidate{plan.Files, plan.Parent, alone}, "on the commit alone")
	if err != nil {
		return "", err
	}
	if moved, err := dv.moved(ctx, a); err != nil || moved != "" {
		return "", cmp.Or[error](err, onlyApplied("%s", moved))
	}
	commit, err := dv.commitHere(ctx, pass, plan, cmp.Or(a.message, a.result.Message))
	if err != nil {
		return "", err
	}
	made, err := dv.repo.Resolve(ctx, commit)
	if err == nil && pass.Allows(made) != nil {
		const edited = "a hook changed the commit: gating it"
		_, err = dv.checkCommit(ctx, a, candidate{made, plan.Parent, edited}, "with what a hook changed")
	}
	return commit, err
}

// checkCommit returns a *Halt unless the commit may be made. One that is made already is taken back if it has not passed.
func (dv *Deliverer) checkCommit(ctx context.Context, a application, c candidate, how string) (check.Pass, error) {
	v, err := dv.check(ctx, a, c)
	if err == nil && !v.passed {
		err = dv.withOutput(onlyApplied("%s %s", how, v.Trouble()), v)
	}
	if err != nil {
		err = cmp.Or(dv.repo.Uncommit(context.WithoutCancel(ctx), c.files.Commit), err)
	}
	return v.pass, err
}

// uncommitted returns the deliveries that the user's branch does not hold. The journal's word on that counts only
// while its commit is still there.
func (dv *Deliverer) uncommitted(ctx context.Context) ([]journal.Delivery, error) {
	state := dv.log.State()
	head, err := dv.repo.Head(ctx)
	if err != nil || head.Commit == "" || len(state.Applied) == 0 {
		return state.Applied, err
	}
	applied, newest := state.Applied, len(state.Applied)-2 // the last is left to CommitChange, which knows its own commit
	if state.Commit != "" {
		stands, err := dv.repo.Descends(ctx, head.Commit, state.Commit)
		if err != nil {
			return nil, err
		}
		if stands {
			applied = applied[state.Committed:]
			newest = len(applied) - 2
		} else {
			newest = max(newest, state.Committed-1) // the user may have amended or rebased it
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

// CommitMessage is the user's own, else the one that a judge proposed, else one made of the task and the summary.
func (dv *Deliverer) CommitMessage(proposed, summary string) string {
	if message := cmp.Or(dv.start.Options.Message, proposed); message != "" {
		return strings.TrimSpace(sanitize.Text(message))
	}
	subject, body := render.Title(dv.start.Task), cmp.Or(summary, dv.start.Task)
	if dv.start.Source != nil {
		body = summary // the task quotes other people at length
	}
	message := sanitize.Line(subject, 72)
	if body = strings.TrimSpace(sanitize.Text(body)); body != message && body != "" {
		message += "\n\n" + body
	}
	return message
}

// withinHookTime gives the user's hooks as long as a gate has.
func (dv *Deliverer) withinHookTime(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := dv.team.Rules.GateTimeout
	tooSlow := fmt.Errorf("it did not end within %s (rules.gate_timeout)", limit)
	return context.WithTimeoutCause(ctx, time.Duration(limit), tooSlow)
}
