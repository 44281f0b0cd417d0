package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// play gives stage i one turn.
func (rn *runner) play(ctx context.Context, i int) error {
	rn.turn++
	link, scope := rn.chain.Links[i], rn.log.Scope(rn.chain.Job(i)).In("turn", rn.turn)
	if err := rn.confirm(ctx, i); err != nil {
		return err
	}
	ask := call.Call{
		Step: journal.StepStage, Mode: backend.Consult, Space: rn.space, Place: workspace.Place{Files: rn.head, Base: rn.start.Base, Built: link.Works},
		Topic: fmt.Sprint("turn", rn.turn), Web: link.Web,
		Seat:  func(staff roster.Staff) (roster.Pick, error) { return cast(staff, rn.chain.Links, i, rn.players) },
		Brief: func(string, bool) (workspace.Brief, error) { return rn.brief(ctx, i) },
	}
	take := rn.produce
	if link.Review != nil {
		take = rn.review
	}
	reply, err := take(ctx, scope, i, ask)
	if err != nil {
		return rn.stop(ctx, i, err)
	}
	rn.results[i].text, rn.results[i].members = strings.TrimSpace(reply.Reply), append(rn.results[i].members, reply.Member)
	_, err = scope.Record("done", journal.Event{
		Type: journal.Settled, Outcome: &journal.Outcome{Status: journal.Done},
		Text: fmt.Sprintf("stage %d of %d done by %s in %s", i+1, len(rn.results), reply.Member, render.Seconds(reply.Seconds)),
	})
	return err
}

// produce takes a worker's files as the new head, and puts back whatever any other stage changed.
func (rn *runner) produce(ctx context.Context, scope engine.Scope, i int, ask call.Call) (*journal.Call, error) {
	link := rn.chain.Links[i]
	if link.Works {
		ask.Mode = backend.Worker
		if err := rn.checks.FindFor(ctx, rn.subject()); err != nil { // so that its setup is known
			return nil, err
		}
	}
	reply, err := rn.calls.Call(ctx, scope, "call", ask)
	if err != nil {
		return nil, err
	}
	if !link.Works {
		return reply, rn.space.PutBack(ctx, scope, ask.Place, reply.Member)
	}
	rn.head, err = rn.space.Save(ctx, rn.whole(), rn.head, "Work of the "+link.Role)
	return reply, err
}

// whole is this turn's scope for snapshots and gates, which belong to the worktree rather than to a stage.
func (rn *runner) whole() engine.Scope { return rn.log.Scope(journal.Integration).In("turn", rn.turn) }

// players lists who has had a hand in stage i, with those who left partial work.
func (rn *runner) players(i int) []string {
	return engine.Distinct(rn.results[i].members, rn.log.Job(rn.chain.Job(i)).Authors())
}

// stop names the stage in the halt that ends the run there.
func (rn *runner) stop(ctx context.Context, i int, err error) error {
	halt, halted := errors.AsType[*engine.Halt](err)
	if !halted {
		return err
	}
	job, where := rn.chain.Job(i), fmt.Sprintf("stage %d (%s)", i+1, rn.chain.Links[i].Role)
	failed := engine.Look(rn.log, func(s *runstate.State) bool {
		return max(s.Last(job, journal.CallFailed).Seq, s.Last(job, journal.Unreadable).Seq) > s.Last(job, journal.Settled).Seq
	})
	if !failed || ctx.Err() != nil { // the user stopped it or set a limit, or there was nobody to begin with
		halt.Reason = "at " + where + ": " + halt.Reason
		return halt
	}
	channel := engine.Look(rn.log, func(s *runstate.State) string { return s.Last(job, journal.CallStarted).Call.Channel })
	cause := strings.TrimPrefix(halt.Reason, fmt.Sprintf("nobody is left to %s: ", journal.StepStage))
	halt.Reason = fmt.Sprintf("%s failed on channel %s: %s", where, channel, cause)
	if _, err := rn.log.Append(journal.Event{Type: journal.Settled, Job: job, Outcome: &journal.Outcome{Status: journal.Failed, Reason: cause}}); err != nil {
		return err
	}
	return halt
}

// confirm waits for the user's word on a role that needs it, once for all rounds. After a refusal, a resume asks again.
func (rn *runner) confirm(ctx context.Context, i int) error {
	link := rn.chain.Links[i]
	if !link.Confirm {
		return nil
	}
	brief, err := render.Text("confirm", struct {
		roster.Link
		Number int
		Task   string
	}{link, i + 1, rn.start.Task})
	if err != nil {
		return err
	}
	declines := func(reply string) bool {
		yes, _ := agrees(reply)
		return !yes
	}
	reply, err := rn.requests.AskPerson(ctx, rn.log.Scope(rn.chain.Job(i)), engine.Question{
		Step: journal.StepConfirm, Brief: brief, Tries: "confirm", Declines: declines,
		Check: func(reply string) error {
			_, err := agrees(reply)
			return err
		},
	})
	if err == nil && declines(reply) {
		return engine.Halted(journal.Stopped, "you did not allow stage %d (%s)", i+1, link.Role)
	}
	return err
}

func agrees(reply string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(reply)) {
	case "approve", "yes", "y":
		return true, nil
	case "cancel", "no", "n":
		return false, nil
	default:
		return false, errors.New("answer with approve or cancel")
	}
}
