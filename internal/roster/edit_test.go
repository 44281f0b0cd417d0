package roster

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"agent-team/internal/home"
	"agent-team/internal/testkit"
)

func enableCodex(d *Draft) error { return d.Enable("codex", true) }

func TestOneEnableMakesCodexTheJudge(t *testing.T) {
	for name, text := range map[string]string{
		"no file":    "",
		"starter":    string(Starter()),
		"no members": `{"policies": ["Be brief."], "assignment": {"executor": "sonnet"}}`,
		"adjustment": `{"members": [{"name": "haiku", "enabled": false}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := Sources{Home: home.Dir(t.TempDir())}
			if text != "" {
				testkit.WriteFile(t, s.Home.Roster(), text)
			}
			want := mustLoad(t, text)
			_, err := s.Edit(HomeLayer, enableCodex)
			must(t, err)
			r, err := s.Load()
			must(t, err)
			equal(t, "seats", r.Assignment, want.Assignment)
			equal(t, "verifier", outcome(Staff{Roster: r}.Verifier(by("sonnet"))), "codex")
			equal(t, "number of members", len(r.Members), len(want.Members))
			for _, m := range want.Members {
				if got, _ := r.Member(m.Name); m.Name != "codex" {
					equal(t, m.Name, got, m)
				}
			}
		})
	}
}

func TestADisabledVendorIsNewsOnlyAsTheSoleChoice(t *testing.T) {
	equal(t, "offered", outcome(staffOf(t, "").Verifier(by("sonnet"))), "opus")
	equal(t, "chosen", outcome(staffOf(t, `{"assignment": {"verifier": "codex"}}`).Verifier(by("sonnet"))), "opus is the verifier in place of codex (disabled)")
	enabled := staffOf(t, `{"members": [{"name": "gemini", "enabled": true}]}`, "gemini")
	equal(t, "enabled", outcome(enabled.Verifier(by("sonnet"))), "opus is the verifier in place of gemini (not installed)")
}

func TestSeatEdits(t *testing.T) {
	assign := func(seat string, members ...string) func(*Draft) error {
		return func(d *Draft) error { return d.Assign(seat, members) }
	}
	drop := func(d *Draft) error { return d.Drop("mid") }
	for _, tt := range []struct {
		before string
		change func(*Draft) error
		after  string
	}{
		{`"verifier": "mid"`, assign("verifier", "codex", "big"), `"verifier": ["codex", "big"]`},
		{`"verifier": ["mid", /* dear */ "big"]`, assign("verifier", "big", "mid"), `"verifier": [/* dear */ "big", "mid"]`},
		{`"verifier": "midd"`, assign("verifier", "mid"), `"verifier": "mid"`},
		{`"executor": "mid"`, assign("executor.hard", "big"), `"executor": {"hard": "big", "default": "mid", "trivial": "mid"}`},
		{`"executor.hard": "mid"`, assign("executor.hard", "big"), `"executor.hard": "big"`},
		{`"executor": "mid", "verifier": ["mid", "big"]`, drop, `"verifier": ["big"]`},
		{tiers, drop, `"executor": {"trivial": "small", "hard": "big"}`},
	} {
		s := Sources{Home: home.Dir(t.TempDir())}
		testkit.WriteFile(t, s.Home.Roster(), team(tt.before))
		_, err := s.Edit(HomeLayer, tt.change)
		must(t, err)
		if got, _ := os.ReadFile(s.Home.Roster()); !strings.Contains(string(got), "{"+tt.after+"}") {
			t.Errorf("%s became %.100s, want %s", tt.before, got, tt.after)
		}
	}
}

func TestEditsAtOnceAreAllKept(t *testing.T) {
	s := Sources{Home: home.Dir(t.TempDir())}
	var editors sync.WaitGroup
	for i := range 8 {
		editors.Go(func() {
			_, err := s.Edit(HomeLayer, func(d *Draft) error { return d.Set("opus", "assignment", fmt.Sprint("seat", i)) })
			equal(t, "error", err, nil)
		})
	}
	editors.Wait()
	r, err := s.Load()
	must(t, err)
	equal(t, "new seats", len(r.Assignment.Extra()), 8)
}
