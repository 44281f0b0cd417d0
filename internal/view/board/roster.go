package board

import (
	"fmt"
	"net/http"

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
	before, err := b.config.Sources.Load()
	worked := err == nil && b.config.Staff(r.Context(), before).Check() == nil
	b.acting.RLock()
	defer b.acting.RUnlock()
	return b.config.Sources.Replace(layer, edit.Version, edit.Text, func(after *roster.Roster) error {
		if err := b.config.Staff(r.Context(), after).Check(); err != nil && worked {
			return fmt.Errorf("a run can start here now, and with this text it could not: %w", err)
		}
		return nil
	})
}
