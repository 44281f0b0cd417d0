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
func (e *runner) play(ctx context.Context, i int) error {
	e.turn++
	link, scope := e.chain.Links[i], e.run.Scope(e.chain.Job(i)).In("turn", e.turn)
	if err := e.confirm(ctx, i); err != nil {
		return err
	}
	ask := call.Call{
		Step: journal.StepStage, Mode: backend.Consult, Space: e.space, Place: workspace.Place{Files: e.head, Base: e.run.Base, Built: link.Works},
		Topic: fmt.Sprint("turn", e.turn), Web: link.Web,
		Seat:  func(staff roster.Staff) (roster.Pick, error) { return cast(staff, e.chain.Links, i, e.players) },
		Brief: func(string, bool) (workspace.Brief, error) { return e.brief(ctx, i) },
	}
	take := e.produce
	if link.Review != nil {
		take = e.review
	}
	reply, err := take(ctx, scope, i, ask)
	if err != nil {
		return e.stop(ctx, i, err)
	}
	e.results[i].text, e.results[i].members = strings.TrimSpace(reply.Reply), append(e.results[i].members, reply.Member)
	_, err = scope.Record("done", journal.Event{
		Type: journal.Settled, Outcome: &journal.Outcome{Status: journal.Done},
		Text: fmt.Sprintf("stage %d of %d done by %s in %s", i+1, len(e.results), reply.Member, render.Seconds(reply.Seconds)),
	})
	return err
}

// produce takes a worker's files as the new head, and puts back whatever any other stage changed.
func (e *runner) produce(ctx context.Context, scope engine.Scope, i int, ask call.Call) (*journal.Call, error) {
	link := e.chain.Links[i]
	if link.Works {
		ask.Mode = backend.Worker
	}
	reply, err := e.calls.Call(ctx, scope, "call", ask)
	if err != nil {
		return nil, err
	}
	if !link.Works {
		return reply, e.space.PutBack(ctx, scope, ask.Place, reply.Member)
	}
	e.head, err = e.space.Save(ctx, e.whole(), e.head, "Work of the "+link.Role)
	return reply, err
}

// whole is this turn's scope for snapshots and gates, which belong to the worktree rather than to a stage.
func (e *runner) whole() engine.Scope { return e.run.Scope(journal.Integration).In("turn", e.turn) }

// players lists who has had a hand in stage i, with those who left partial work.
func (e *runner) players(i int) []string {
	return engine.Distinct(e.results[i].members, e.run.Job(e.chain.Job(i)).Authors())
}

// stop names the stage in the halt that ends the run there.
func (e *runner) stop(ctx context.Context, i int, err error) error {
	halt, halted := errors.AsType[*engine.Halt](err)
	if !halted {
		return err
	}
	job, where := e.chain.Job(i), fmt.Sprintf("stage %d (%s)", i+1, e.chain.Links[i].Role)
	failed := engine.Look(e.run, func(s *runstate.State) bool {
		return max(s.Last(job, journal.CallFailed).Seq, s.Last(job, journal.Unreadable).Seq) > s.Last(job, journal.Settled).Seq
	})
	if !failed || ctx.Err() != nil { // the user stopped it or set a limit, or there was nobody to begin with
		halt.Reason = "at " + where + ": " + halt.Reason
		return halt
	}
	channel := engine.Look(e.run, func(s *runstate.State) string { return s.Last(job, journal.CallStarted).Call.Channel })
	cause := strings.TrimPrefix(halt.Reason, fmt.Sprintf("nobody is left to %s: ", journal.StepStage))
	halt.Reason = fmt.Sprintf("%s failed on channel %s: %s", where, channel, cause)
	if _, err := e.run.Append(journal.Event{Type: journal.Settled, Job: job, Outcome: &journal.Outcome{Status: journal.Failed, Reason: cause}}); err != nil {
		return err
	}
	return halt
}

// confirm waits for the user's word on a role that needs it, once for all rounds. After a refusal, a resume asks again.
func (e *runner) confirm(ctx context.Context, i int) error {
	link := e.chain.Links[i]
	if !link.Confirm {
		return nil
	}
	brief, err := render.Text("confirm", struct {
		roster.Link
		Number int
		Task   string
	}{link, i + 1, e.run.Task})
	if err != nil {
		return err
	}
	declines := func(reply string) bool {
		yes, _ := agrees(reply)
		return !yes
	}
	reply, err := e.run.Scope(e.chain.Job(i)).AskPerson(ctx, engine.Question{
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
