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

// Reading turns a judge's reply into a verdict event. An *Unclear error has the judge asked again.
type Reading func(reply journal.Call) (journal.Event, error)

// Unclear is a reply that holds no one clear verdict.
type Unclear struct{ Why error }

func (u *Unclear) Error() string { return u.Why.Error() }

// Judge is a step that ends with a verdict. A judge that gives no one clear
// verdict is asked once more, then the seat's next member is; with nobody left
// the error is a *Halt, and a resume asks them all again.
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
	Call    *journal.Call // nil unless the Reading kept the reply
}

func (cr *Caller) untilClear(ctx context.Context, s engine.Scope, name string, c Call, read Reading) (journal.Event, error) {
	skip, complaints, brief := map[string]string{}, map[string]string{}, c.Brief
	maps.Copy(skip, c.Skip)
	c.Skip = skip
	c.Brief = func(member string, continued bool) (workspace.Brief, error) {
		if why := complaints[member]; why != "" && continued {
			text, err := render.Text("unreadable", why)
			return workspace.Brief{Text: text}, err
		}
		return brief(member, continued)
	}
	c.Check = func(reply journal.Call) error {
		_, err := read(reply)
		return err
	}
	var unclear string // who is owed its second question
	seat := c.Seat
	c.Seat = func(staff roster.Staff) (roster.Pick, error) {
		if pick, ok := Again(staff, unclear, ""); ok {
			return pick, nil
		}
		return seat(staff)
	}
	for n := 1; ; n++ {
		ask := s.In(name, n)
		doubt, doubted := ask.Finished("unreadable")
		if !doubted {
			reply, err := cr.Call(ctx, ask, "call", c)
			if err != nil {
				return journal.Event{}, err
			}
			verdict, err := weigh(ctx, c, *reply, read)
			if _, ok := errors.AsType[*Unclear](err); !ok {
				return verdict, err
			}
			member := reply.Member
			if doubt, err = ask.Record("unreadable", journal.Event{
				Type: journal.Unreadable, Call: &journal.Call{Step: c.Step, Member: member, Error: err.Error()},
				Text: fmt.Sprintf("%s: no clear verdict from %s: %v", c.Step, member, err),
			}); err != nil {
				return doubt, err
			}
			// Only now: a crash before the record must still find what voided the verdict.
			if err := c.Space.Restore(ctx, c.Place); err != nil {
				return doubt, err
			}
		}
		if cr.log.Stale(doubt) {
			continue
		}
		if unclear = doubt.Call.Member; complaints[unclear] != "" {
			skip[unclear] = "gave no clear verdict"
		}
		complaints[unclear] = doubt.Call.Error
	}
}

// weigh reads a reply, unless its judge changed the tree that the verdict is about.
func weigh(ctx context.Context, c Call, reply journal.Call, read Reading) (journal.Event, error) {
	edits, err := c.Space.Edits(ctx, c.Place)
	if err != nil {
		return journal.Event{}, err
	}
	if len(edits) > 0 {
		return journal.Event{}, &Unclear{Why: fmt.Errorf("the verdict is void, because the judge changed %s; that is put back, and a judge must change nothing", render.Few(edits))}
	}
	return read(reply)
}
