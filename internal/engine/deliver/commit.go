package deliver

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

func (dv *Deliverer) commit(ctx context.Context, message string) error {
	uncommitted := func(s *runstate.State) []journal.Delivery { return s.Applied[s.Committed:] }
	applied, err := dv.withoutCommitted(ctx, engine.Look(dv.run, uncommitted))
	if err != nil || len(applied) == 0 {
		return err
	}
	// Only the run's own change: the user may have edited or restored files between two deliveries.
	before, after := applied[0].Before, applied[0].After
	for _, d := range applied[1:] {
		remaining, err := dv.run.Repo.Remaining(ctx, before.Commit, after.Commit, d.Before.Commit)
		if err != nil {
			return err
		}
		merge, err := dv.run.Repo.Replay(ctx, remaining.Commit, d.Before.Commit, d.After.Commit)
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
	hooks, cancel := dv.withinHookTime(ctx)
	defer cancel()
	commit, err := dv.run.Repo.CommitChange(hooks, before.Commit, after.Commit, message)
	if err != nil && ctx.Err() == nil {
		return engine.Halted(journal.Done, "applied, but not committed: %v", err).
			Hint("review the change with git diff, and commit it yourself")
	} else if err != nil {
		return err
	}
	_, err = dv.run.Append(journal.Event{
		Type: journal.Committed, Delivery: &journal.Delivery{Commit: commit}, Text: "committed as " + commit[:12],
	})
	return err
}

// CommitMessage is the user's own, else the one that a judge proposed, else one made of the task and the summary.
func (dv *Deliverer) CommitMessage(proposed, summary string) string {
	if message := cmp.Or(dv.run.Options.Message, proposed); message != "" {
		return strings.TrimSpace(sanitize.Text(message))
	}
	subject, body := render.Title(dv.run.Task), cmp.Or(summary, dv.run.Task)
	if dv.run.Source != nil {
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
	limit := dv.run.Roster.Rules.GateTimeout
	tooSlow := fmt.Errorf("it did not end within %s (rules.gate_timeout)", limit)
	return context.WithTimeoutCause(ctx, time.Duration(limit), tooSlow)
}

// withoutCommitted drops the earlier deliveries that the user has committed themselves.
func (dv *Deliverer) withoutCommitted(ctx context.Context, applied []journal.Delivery) ([]journal.Delivery, error) {
	head, err := dv.run.Repo.Head(ctx)
	if err != nil || head.Commit == "" {
		return applied, err
	}
	for i := len(applied) - 2; i >= 0; i-- {
		again, err := dv.run.Repo.Replay(ctx, head.Commit, applied[i].Before.Commit, applied[i].After.Commit)
		if err != nil {
			return nil, err
		}
		changes, err := dv.run.Repo.Changes(ctx, head.Commit, again.Commit)
		if err != nil {
			return nil, err
		}
		if len(changes) == 0 && len(again.Conflicts) == 0 && applied[i].Before.Tree != applied[i].After.Tree {
			return applied[i+1:], nil
		}
	}
	return applied, nil
}
