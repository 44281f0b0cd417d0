package engine

import (
	"bytes"
	"encoding/json"
	"slices"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// Reload updates the roster of a run that is about to be resumed. The seats, the policies and the rules that decide
// the run's steps stay as they were recorded. The members' settings, the limits and the project's commands are
// taken from current, since the user often corrects one of those to get a stopped run going. current may be nil.
func (r *Run) Reload(current *roster.Roster) error {
	if r.Roster == nil {
		return fail.New(fail.Failed, "run %s died before it had begun, and made no call", r.Run).Hint("start it again with team run")
	}
	if current != nil {
		r.Roster = reloaded(*r.Roster, current)
	}
	if err := AdmitConnections(r.Roster, r.Options, r.World.Env); err != nil {
		return err
	}
	return Admit(r.Roster.Rules, r.Project, r.World.Env)
}

// Resume records that a reloaded run goes on, with these options. It is then ready for Drive.
func (r *Run) Resume(options journal.Options) error {
	r.Options = options
	_, err := r.Append(journal.Event{Type: journal.Resumed, Options: &options, Text: "run " + r.Run + " resumed"})
	if err == nil && !sameJSON(r.Roster, Look(r.Journal, func(s *runstate.State) *roster.Roster { return s.Roster })) {
		text := "team.json has changed: using its members, limits and project commands, with the seats that the run began with"
		_, err = r.Append(journal.Event{Type: journal.Staffed, Roster: r.Roster, Text: text})
	}
	return err
}

func reloaded(recorded roster.Roster, current *roster.Roster) *roster.Roster {
	if current.Bundled && !recorded.Bundled {
		// The user's team.json is gone. The bundled defaults are not a correction of it, so the recorded roster
		// stays.
		return &recorded
	}
	recorded.Members = slices.Clone(recorded.Members)
	for _, m := range current.Members {
		if i := slices.IndexFunc(recorded.Members, func(old roster.Member) bool { return old.Name == m.Name }); i >= 0 {
			recorded.Members[i] = m
		} else {
			recorded.Members = append(recorded.Members, m)
		}
	}
	recorded.Rules, recorded.Project = current.Rules.Resumed(recorded.Rules), current.Project
	return &recorded
}

// sameJSON reports whether the journal would store both rosters alike. There an empty list equals a missing one.
func sameJSON(a, b *roster.Roster) bool {
	x, errA := json.Marshal(a)
	y, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(x, y)
}
