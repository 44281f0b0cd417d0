package protocol

import (
	"context"
	"errors"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/run"
)

// consent is a person's answer to a plan. With no field set it is an approval.
type consent struct {
	cancel bool
	note   string
	edited *plan.Plan
}

// agree plans and audits until there is a plan to execute, which with --approve is one that the user has accepted.
func (e *engine) agree(ctx context.Context) (*plan.Plan, error) {
	scope := e.Scope(journal.Planning)
	d, err := e.firstPlan(ctx, scope)
	for round := 2; err == nil; round++ {
		if d, err = e.audit(ctx, scope, d); err != nil || !e.Options.Approve {
			break
		}
		var answer consent
		if answer, err = e.askConsent(ctx, scope, d.Plan); err != nil {
			break
		}
		if answer.note == "" {
			return e.approved(scope, d.Plan, answer.edited)
		}
		scope, e.wishes = e.Scope(journal.Planning).In("round", round), append(e.wishes, answer.note)
		if _, err = scope.Record("note", journal.Event{Type: journal.Noted, Text: "sent back by the user: " + plain.Line(answer.note, 500)}); err == nil {
			d, err = e.askForPlan(ctx, scope, d.author, &revision{Plan: d.Plan, Note: answer.note})
		}
	}
	return d.Plan, err
}

func (e *engine) approved(scope run.Scope, p, edited *plan.Plan) (*plan.Plan, error) {
	event := journal.Event{Type: journal.Adopted, Plan: p, Text: "approved by the user"}
	if edited != nil {
		event.Plan, event.Text = edited, describePlan("edited and approved by the user, after the audit", edited)
	}
	if _, err := scope.Record("approved", event); err != nil {
		return nil, err
	}
	return event.Plan, e.writePlan(event.Plan)
}

// askConsent waits for the user. A cancelled run is stopped, and a resume asks again.
func (e *engine) askConsent(ctx context.Context, scope run.Scope, p *plan.Plan) (consent, error) {
	packet := e.space.Packet()
	data := struct {
		File, Plan string
		Specs      []string
	}{File: e.Path("plan.json"), Plan: packet.Must(e.planDocument(p))}
	for _, s := range p.Subtasks {
		data.Specs = append(data.Specs, packet.Must(e.specDocument(s)))
	}
	brief, err := render.Text("approve", data)
	for n := 1; err == nil; n++ {
		ask := scope.In("approval", n)
		_, answeredBefore := ask.Finished("reply")
		var reply string
		if reply, err = ask.AskPerson(ctx, "reply", journal.StepApprove, brief, func(reply string) error {
			_, err := e.readConsent(reply)
			return err
		}); err != nil {
			break
		}
		if answer, err := e.readConsent(reply); err != nil || !answer.cancel {
			return answer, err
		} else if !answeredBefore {
			return answer, run.Halted(journal.Stopped, "you cancelled it before any work began")
		}
	}
	return consent{}, err
}

func (e *engine) readConsent(reply string) (consent, error) {
	reply = strings.TrimSpace(reply)
	if len(reply) > len("verdict:") && strings.EqualFold(reply[:len("verdict:")], "verdict:") {
		reply = strings.TrimSpace(reply[len("verdict:"):])
	}
	words := strings.Fields(reply)
	if len(words) == 0 {
		return consent{}, errNoConsent
	}
	rest := strings.TrimSpace(strings.TrimPrefix(reply, words[0]))
	switch word := strings.ToLower(strings.TrimRight(words[0], ".,:!")); word {
	case "approve", "approved", "cancel":
		if rest != "" {
			return consent{}, errors.New(word + " stands alone; to ask for a change, say revise and your note")
		}
		return consent{cancel: word == "cancel"}, nil
	case "revise", "note":
		if rest != "" {
			return consent{note: rest}, nil
		}
	}
	if strings.HasPrefix(reply, "{") || strings.Contains(reply, `"subtasks"`) {
		edited, err := plan.Parse(reply, e.rules.MaxSubtasks)
		return consent{edited: edited}, err
	}
	if rest == "" {
		return consent{}, errNoConsent
	}
	return consent{note: reply}, nil
}

var errNoConsent = errors.New("answer with approve, cancel, revise and a note, or the edited plan as JSON")
