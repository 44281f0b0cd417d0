package board

import (
	"encoding/json"
	"net/http"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func layerOf(r *http.Request) (roster.Layer, error) {
	switch name := r.PathValue("layer"); name {
	case "home":
		return roster.HomeLayer, nil
	case "project":
		return roster.ProjectLayer, nil
	default:
		return roster.HomeLayer, fail.Usage("there is no roster %q; choose home or project", name)
	}
}

func (b *Board) readRoster(r *http.Request) (roster.Text, error) {
	layer, err := layerOf(r)
	if err != nil {
		return roster.Text{}, err
	}
	return b.config.Sources.Text(layer)
}

func (b *Board) saveRoster(r *http.Request) (roster.Text, error) {
	layer, err := layerOf(r)
	if err != nil {
		return roster.Text{}, err
	}
	edit, err := decode[struct{ Version, Text string }](r)
	if err != nil {
		return roster.Text{}, err
	}
	return b.config.Sources.Replace(layer, edit.Version, edit.Text)
}

// staffing is who would take a task, from `team roster show --json` and the choice of squads.
type staffing struct {
	Seats     json.RawMessage     `json:"seats"`
	Reason    string              `json:"reason"` // why a run cannot start
	Pipelines map[string]struct{} `json:"pipelines"`
	Squads    []string            `json:"chosen_squads"`
}

func (b *Board) preview(r *http.Request) (s staffing, err error) {
	task, err := decode[struct{ Text string }](r)
	if err != nil {
		return s, err
	}
	out := b.config.Team(r.Context(), Command{Dir: b.config.Sources.Root, Args: []string{"roster", "show", "--json"}})
	if out.Exit != 0 {
		return s, fail.Usage("%s", strings.TrimPrefix(out.Stderr, "team: error: "))
	}
	if err = json.Unmarshal([]byte(out.Stdout), &s); err == nil && s.Reason == "" && task.Text != "" {
		s.Squads, err = b.config.Squads(r.Context(), task.Text)
	}
	return s, err
}
