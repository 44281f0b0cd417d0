package call

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
)

// Reading turns a judge's reply into a verdict event. If it returns an *Unclear, the judge is asked again.
type Reading func(reply journal.Call) (journal.Event, error)

// Unclear is the error for a reply that has no verdict, or more than one, or one that cannot be accepted.
type Unclear struct{ Why error }

func (u *Unclear) Error() string { return u.Why.Error() }
func (u *Unclear) Unwrap() error { return u.Why }

// Judge is a step that ends with a verdict. A judge that asks for experiments first gets their results, and is
// asked again. A judge whose reply is unclear is asked once more, and then the seat's next member is. With nobody
// left the error is a *Halt, and a resume asks them all again.
func (cr *Caller) Judge(ctx context.Context, s engine.Scope, name string, c Call, read Reading) (Judgement, error) {
	return engine.Step[Judgement]{
		Name: name, Inputs: c.inputs(), Again: c.Again,
		Do:     func(s engine.Scope) (journal.Event, error) { return cr.untilClear(ctx, s, name, c, read) },
		Result: func(event journal.Event) Judgement { return Judgement{event.Verdict, event.Call} },
	}.Take(s)
}

// Judgement is what a Reading made of a judge's reply.
type Judgement struct {
	Verdict *journal.Verdict
	// Call is nil unless the Reading put the reply in its event.
	Call *journal.Call
}

// questioning holds the state of the series of calls that it takes to get one verdict.
type questioning struct {
	calls *Caller
	// first is the Call as it was given to Judge.
	first   Call
	read    Reading
	inquiry inquiry

	// last records what the latest reply led to: a round of experiments, or a note of why the reply was unclear.
	last journal.Event
	// unclear holds the members who have given one unclear reply. After a second they are skipped.
	unclear map[string]bool
	skip    map[string]string
}

func (cr *Caller) untilClear(
	ctx context.Context, s engine.Scope, name string, c Call, read Reading,
) (event journal.Event, err error) {
	q := &questioning{
		calls: cr, first: c, read: read, inquiry: inquiry{step: c.Step},
		unclear: map[string]bool{}, skip: map[string]string{},
	}
	maps.Copy(q.skip, c.Skip)
	if c.Lab != nil {
		q.inquiry.lab, q.inquiry.most = c.Lab(ctx, s.Key(name)), cr.team.Rules.MaxExperiments
		defer func() { q.inquiry.lab.Close(err != nil) }()
	}
	if err := q.inquiry.repeatEarlier(ctx, s, name); err != nil {
		return journal.Event{}, err
	}
	for n := 1; ; n++ {
		event, err = q.ask(ctx, s.In(name, n))
		if err != nil || event.Type != journal.Experimented && event.Type != journal.Unreadable {
			return event, err
		}
		q.note(event)
	}
}

// ask returns what came of one reply: its verdict, or the record of its experiments or of why it was unclear.
func (q *questioning) ask(ctx context.Context, s engine.Scope) (journal.Event, error) {
	for _, step := range []string{"experiments", "unreadable"} {
		if event, finished := s.Finished(step); finished {
			return event, nil
		}
	}
	c := q.first
	c.Skip, c.Seat, c.Brief = q.skip, q.seat, q.brief
	c.Check = func(reply journal.Call) error {
		_, err := q.read(reply)
		_, err = q.inquiry.scriptsOf(err)
		return err
	}
	reply, err := q.calls.Call(ctx, s, "call", c)
	if err != nil {
		return journal.Event{}, err
	}
	event, err := readVerdict(ctx, c, *reply, q.read)
	scripts, err := q.inquiry.scriptsOf(err)
	if len(scripts) > 0 {
		event, err = q.inquiry.answer(ctx, *reply, scripts)
		if err != nil {
			return event, err
		}
		return s.Record("experiments", event)
	}
	if _, isUnclear := errors.AsType[*Unclear](err); !isUnclear {
		return event, err
	}
	event, err = s.Record("unreadable", journal.Event{
		Type: journal.Unreadable, Call: &journal.Call{Step: c.Step, Member: reply.Member, Error: err.Error()},
		Text: fmt.Sprintf("%s: no clear verdict from %s: %v", c.Step, reply.Member, err),
	})
	if err != nil {
		return event, err
	}
	// A judge's edits are undone only after the record. If the engine crashed in between, a resume would otherwise
	// find no edits, and accept the void verdict.
	return event, c.Space.Restore(ctx, c.Place)
}

// note updates the state after a reply that had no verdict. An unclear reply from before a resume is not held
// against its member.
func (q *questioning) note(event journal.Event) {
	q.last = event
	switch {
	case event.Type == journal.Experimented:
		q.inquiry.rounds = append(q.inquiry.rounds, *event.Round)
	case q.calls.log.Stale(event):
		q.last = journal.Event{}
	case q.unclear[event.Call.Member]:
		q.skip[event.Call.Member] = "gave no clear verdict"
	default:
		q.unclear[event.Call.Member] = true
	}
}

// awaitingAnswer returns the member who must be told the results of its experiments, or why its reply was unclear.
// It is "" if there is none.
func (q *questioning) awaitingAnswer() string {
	switch q.last.Type {
	case journal.Experimented:
		return q.last.Round.Member
	case journal.Unreadable:
		return q.last.Call.Member
	}
	return ""
}

func (q *questioning) seat(staff roster.Staff) (roster.Pick, error) {
	if pick, ok := Again(staff, q.awaitingAnswer(), ""); ok {
		return pick, nil
	}
	return q.first.Seat(staff)
}

// brief gives a member that remembers the conversation only what is new. Any other member gets the full brief, with
// all the experiments so far.
func (q *questioning) brief(member string, continued bool) (brief workspace.Brief, err error) {
	switch {
	case continued && member == q.awaitingAnswer() && q.last.Type == journal.Experimented:
		brief.Text, err = q.inquiry.latest()
		return brief, err
	case continued && member == q.awaitingAnswer():
		brief.Text, err = render.Text("unreadable", q.last.Call.Error)
		return brief, err
	}
	brief, err = q.first.Brief(member, continued)
	if err != nil {
		return brief, err
	}
	tried, err := q.inquiry.soFar(continued)
	brief.Text += tried
	if err != nil || member != q.awaitingAnswer() || q.last.Type != journal.Unreadable {
		return brief, err
	}
	complaint, err := render.Text("unreadable", q.last.Call.Error)
	brief.Text += "\n" + complaint
	return brief, err
}

// readVerdict reads the verdict from a reply. If the judge changed any file of the work, the verdict is void, and the
// error is an *Unclear.
func readVerdict(ctx context.Context, c Call, reply journal.Call, read Reading) (journal.Event, error) {
	edits, err := c.Space.Edits(ctx, c.Place)
	if err != nil {
		return journal.Event{}, err
	}
	if len(edits) > 0 {
		return journal.Event{}, &Unclear{Why: fmt.Errorf("the verdict is void, because the judge changed %s; that is put back, and a judge must change nothing", render.Few(edits))}
	}
	return read(reply)
}
