package task

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/squad"
)

// consent is the user's answer to a plan. It is an approval unless it cancels the run or has a note.
type consent struct {
	// given is false when the user was not asked.
	given bool
	// fullNote is the note as members are shown it: if it answers the plan's questions, they are quoted before it.
	fullNote string
	cancel   bool
	note     string
	edited   *plan.Plan

	// warnings are what the parser said about the edited plan.
	warnings []string
}

// askConsent waits for the user. A cancelled run is stopped, and a resume asks again.
func (pl *planner) askConsent(ctx context.Context, scope engine.Scope, p *plan.Plan) (consent, error) {
	var brief string
	var err error
	var amend func(reply string) (string, error)
	step := journal.StepApprove
	if len(p.Questions) > 0 {
		step = journal.StepQuestions
		brief, err = render.Text("questions", p)
	} else {
		var proposed journal.Event
		proposed, brief, err = pl.propose(ctx, scope, p)
		amend = func(reply string) (string, error) { return pl.withEditsInPlace(reply, proposed.Proposal) }
	}
	if err != nil {
		return consent{}, err
	}
	// The journal may hold a reply that an earlier release accepted and this one cannot parse. If a plan was
	// adopted after that reply, the reply still counts as an approval.
	_, agreed := scope.Finished("agreed")
	reply, err := pl.requests.AskPerson(ctx, scope, engine.Question{
		Step: step, Brief: brief, Tries: "approval", Amend: amend, TakesNote: true,
		Check: func(reply string) error {
			answer, err := pl.readConsent(reply, p)
			if err == nil && answer.edited != nil {
				err = pl.checkSquads(ctx, *answer.edited)
			}
			return err
		},
		Declines: func(reply string) bool {
			answer, unreadable := pl.readConsent(reply, p)
			return answer.cancel || unreadable != nil && !agreed
		},
	})
	if err != nil {
		return consent{}, err
	}
	answer, unreadable := pl.readConsent(reply, p)
	switch {
	case unreadable != nil && agreed:
		return consent{given: true}, nil
	case unreadable != nil:
		return answer, engine.Halted(journal.Stopped, "your answer cannot be read, so a resume asks again: %v", unreadable)
	case answer.cancel:
		return answer, engine.Halted(journal.Stopped, "you cancelled it before any work began")
	case len(answer.warnings) > 0:
		err = pl.log.Say(journal.Warned, scope.Job, "the edited plan: %s", strings.Join(answer.warnings, "; "))
	}
	return answer, err
}

// checkSquads returns an error if the user's edited plan cannot be divided among its squads. A model's plan with
// that fault simply runs without squads, but the user can correct theirs.
func (pl *planner) checkSquads(ctx context.Context, edited plan.Plan) error {
	if !pl.rules.Squads && len(edited.Squads) > 0 {
		return errors.New("the plan has squads, and rules.squads is off")
	}
	if !pl.rules.Squads {
		return nil
	}
	files, err := pl.baseFiles(ctx)
	if err != nil {
		return err
	}
	squads := pl.agreed.selected
	if len(edited.Squads) > 0 {
		if squads, err = squad.Redraw(pl.knownSquads(), edited.Squads); err != nil {
			return err
		}
	}
	edited.Squads = nil
	_, err = squad.Route(&edited, squads, files)
	return err
}

func (pl *planner) readConsent(reply string, p *plan.Plan) (consent, error) {
	answer, err := pl.readWords(reply)
	// A single word that is no command is usually refused, but it can be the answer to a question.
	if len(p.Questions) > 0 && errors.Is(err, errNoConsent) {
		answer, err = consent{note: strings.TrimSpace(reply)}, nil
	}
	if answer.given, answer.fullNote = true, answer.note; len(p.Questions) > 0 {
		answer.fullNote = "asked \"" + strings.Join(p.Questions, " ") + "\", they answered: " + answer.note
	}
	if err == nil && answer.note == "" && !answer.cancel && len(cmp.Or(answer.edited, p).Subtasks) == 0 {
		err = errors.New("there are no subtasks to go on with; answer the questions, or cancel")
	}
	return answer, err
}

func (pl *planner) readWords(reply string) (consent, error) {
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
	if plan.Begins(reply) || strings.Contains(reply, `"subtasks"`) {
		edited, warnings, err := plan.ParseWhole(reply, pl.rules.MaxSubtasks)
		return consent{edited: edited, warnings: warnings}, err
	}
	if rest == "" {
		return consent{}, errNoConsent
	}
	return consent{note: reply}, nil
}

var errNoConsent = errors.New("answer with approve, cancel, revise and a note, or the edited plan as JSON")
