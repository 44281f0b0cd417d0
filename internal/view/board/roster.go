package board

import (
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
	return b.config.Sources.Replace(layer, edit.Version, edit.Text)
}
