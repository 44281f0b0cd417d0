package roster

import (
	"slices"

	"github.com/tailscale/hujson"

	"agent-team/internal/home"
)

// staffing are the keys that say who works, and on what.
// They are most of a roster, and of the time that it takes to load.
var staffing = []string{"members", "assignment", "squads", "roles", "pipelines"}

// HomeRules is Load for a wrapper, which needs only the rules and must start fast.
// It does not read the staffing, so a problem with a member, a seat or a squad does not stop it.
func HomeRules(h home.Dir) (Rules, error) {
	files := Sources{Home: h, NoTeams: true}.parse(nil)
	if len(files.problems) > 0 {
		return Rules{}, files.failure()
	}
	l := newLoader(files.layers)
	for _, y := range append([]*layer{l.bundled("team.json")}, l.layers...) {
		top := y.root.Value.(*hujson.Object) // or it would not have parsed
		top.Members = slices.DeleteFunc(top.Members, func(m hujson.ObjectMember) bool {
			return slices.Contains(staffing, m.Name.Value.(hujson.Literal).String())
		})
		l.lay(y)
	}
	l.validateSettings()
	if len(l.problems) > 0 {
		return Rules{}, l.failure()
	}
	return l.roster.Rules, nil
}
