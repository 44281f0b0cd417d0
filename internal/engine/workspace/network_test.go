package workspace

import (
	"fmt"
	"testing"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

func TestWhoGetsWhichNetwork(t *testing.T) {
	open, list := roster.Network{"open"}, roster.Network{"a.test"}
	member := func(own ...string) Party { return Party{Member: &roster.Member{Network: own}} }
	for _, tt := range []struct {
		name     string
		rules    roster.Rules
		outsider bool
		party    Party
		want     string
	}{
		{"a gate", roster.Rules{}, false, Party{}, "open"},
		{"a script", roster.Rules{Network: list}, false, Party{IsScript: true}, "[]"},
		{"a gate under a list", roster.Rules{Network: list}, false, Party{}, "[a.test]"},
		{"a member's list alone", roster.Rules{}, false, member("b.test"), "[b.test]"},
		{"a member's list adds", roster.Rules{Network: list}, false, member("b.test"), "[a.test b.test]"},
		{"an open member", roster.Rules{Network: list}, false, member("open"), "open"},
		{"an outsider's gate", roster.Rules{}, true, Party{}, "[index.test:443]"},
		{"an outsider's member", roster.Rules{}, true, member("b.test"), "[index.test:443 b.test]"},
		{"an outsider's run, set up on the base", roster.Rules{}, true, Party{IsOwnersSetup: true}, "open"},
		{"an outsider's run under a list", roster.Rules{Network: list}, true, Party{}, "[a.test]"},
		{"an outsider's run, opened", roster.Rules{Network: open}, true, Party{}, "open"},
		{"confinement off", roster.Rules{Network: list, Confine: roster.ConfineOff}, true, Party{}, "open"},
	} {
		pool := &Pool{
			team: &roster.Roster{Rules: tt.rules}, start: &journal.Start{Options: journal.Options{FromOutsider: tt.outsider}},
			log:   &engine.Journal{Dir: t.TempDir()},
			world: engine.World{Env: []string{"UV_INDEX_URL=https://index.test/simple"}},
		}
		got := "open"
		if network := pool.networkOf(t.Context(), tt.party); network != nil {
			got = fmt.Sprint(network.Hosts)
		}
		if got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}
