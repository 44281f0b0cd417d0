package board

import (
	"net/http"
	"slices"

	"agent-team/internal/roster"
	"agent-team/internal/squad"
	"agent-team/internal/workflow/pipeline"
)

// Prospects are what a run that started now would find.
type Prospects struct {
	Staff     roster.Staff
	Untrusted *roster.Untrusted // the project's roster, when it is left out
	Files     []string
}

// proposedTask is a task that has not been started.
type proposedTask struct {
	Text     string   `json:"text"`
	Quick    bool     `json:"quick"`
	Pipeline string   `json:"pipeline"`
	Squads   []string `json:"squads"` // pinned
}

// staffing is who would take a task.
type staffing struct {
	Seats     []seat              `json:"seats"`
	Reason    string              `json:"reason"` // why a run cannot start
	Pipelines map[string]struct{} `json:"pipelines"`
	Library   []string            `json:"squads"` // that can be pinned
	Squads    []string            `json:"chosen_squads"`
}

type seat struct {
	Seat   string `json:"seat"`
	Judges string `json:"judges,omitempty"`
	Member string `json:"member"`
	Why    string `json:"reason,omitempty"`
}

func (b *Board) preview(r *http.Request) (staffing, error) {
	task, err := decode[proposedTask](r)
	if err != nil {
		return staffing{}, err
	}
	now, err := b.config.Prospects(r.Context())
	if err != nil {
		return staffing{}, err
	}
	team := now.Staff.Roster
	view := staffing{Seats: []seat{}, Pipelines: map[string]struct{}{}, Library: team.SquadIDs()}
	for name := range team.Pipelines {
		view.Pipelines[name] = struct{}{}
	}
	holders, lack := task.lineup(now.Staff)
	for _, h := range holders {
		view.Seats = append(view.Seats, seat(h))
	}
	switch {
	case now.Untrusted != nil:
		view.Reason = now.Untrusted.Error()
	case lack != nil:
		view.Reason = lack.Error()
	case !task.Quick && task.Pipeline == "" && (task.Text != "" || len(task.Squads) > 0):
		view.Squads, err = task.squads(team, now.Files)
	}
	return view, err
}

// lineup returns who would take the task, and why it could not start.
func (t proposedTask) lineup(staff roster.Staff) ([]roster.Holder, error) {
	switch {
	case t.Pipeline != "":
		chain, err := staff.Roster.Chain(t.Pipeline)
		if err != nil {
			return nil, err
		}
		return pipeline.Lineup(staff, chain)
	case t.Quick:
		return staff.QuickLineup(), staff.CheckQuick()
	default:
		return staff.Lineup(), staff.Check()
	}
}

// squads says, a line each, which squads the task would get and why.
func (t proposedTask) squads(team *roster.Roster, files []string) ([]string, error) {
	chosen, err := squad.Select(team, t.Text, files, t.Squads)
	lines := slices.Concat(chosen.Evidence, chosen.Warnings)
	if chosen.Reason != "" {
		lines = append(lines, "one stream of work: "+chosen.Reason)
	}
	return lines, err
}
