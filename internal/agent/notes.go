package agent

import (
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/roster"
)

// Note is what the owner should know of some members before they are called.
type Note struct {
	backend.Note
	Members []string
}

// Notes lists those of the roster's enabled members, for the project that dir is in. It calls no model.
func Notes(r *roster.Roster, env []string, dir string) (notes []Note) {
	policy := &confine.Policy{Unenforced: r.Rules.Confine == roster.ConfineOff || confine.Available() != nil}
	for _, m := range r.Members {
		cli, err := Builtin(m)
		if err != nil || !m.IsEnabled() {
			continue
		}
		req := backend.Request{Dir: dir, Mode: backend.Worker, Env: Env(m, InProject(env, dir)), Endpoint: endpointOf(m), Confine: policy}
		if _, err := cli.Locate(req.Env); err != nil {
			continue
		}
		for _, note := range backend.Notes(cli, req) {
			at := slices.IndexFunc(notes, func(earlier Note) bool { return earlier.Note == note })
			if at < 0 {
				at, notes = len(notes), append(notes, Note{Note: note})
			}
			notes[at].Members = append(notes[at].Members, m.Name)
		}
	}
	return notes
}
