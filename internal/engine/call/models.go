package call

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// notIndependent is a reply that does not count, because the CLI said that an author's model gave it.
const notIndependent backend.Class = "not_independent"

// reported is what the members' CLIs have said in this run of the models that answered.
type reported struct {
	mu       sync.Mutex
	byMember map[string][]string
}

// reportedIn reads the journal, so that a resume does not pay to learn the same again. A judge that was turned away
// gets another try once its entry in the roster has changed.
func reportedIn(s *runstate.State, team *roster.Roster) *reported {
	r := &reported{byMember: map[string][]string{}}
	then := team
	for _, e := range s.Events {
		switch e.Type {
		case journal.Staffed:
			then = e.Roster
		case journal.CallFinished, journal.CallFailed:
			if e.Call.Class != notIndependent || isUnchanged(e.Call.Member, then, team) {
				r.add(e.Call.Member, e.Call.Model)
			}
		}
	}
	return r
}

func isUnchanged(name string, before, now *roster.Roster) bool {
	old, _ := before.Member(name)
	current, _ := now.Member(name)
	return old.Model == current.Model && reflect.DeepEqual(old.Invoke, current.Invoke)
}

func (r *reported) add(member, model string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.byMember[member]; model != "" && !slices.Contains(known, model) {
		r.byMember[member] = append(slices.Clip(known), model)
	}
}

func (r *reported) all() map[string][]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.byMember)
}

// checkIndependent fails a judge's reply when the model that gave it has turned out to be an author's.
func (cr *Caller) checkIndependent(pick roster.Pick) error {
	if why := cr.Staff(nil).Conflict(pick.Member, pick.Authors); why != "" {
		return backend.Errorf(notIndependent, "by what its CLI reports, it %s", why).
			WithHint("give %s another model in team.json, or the seat another member", pick.Member.Name)
	}
	return nil
}
