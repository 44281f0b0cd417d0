package roster

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/fail"
)

func staffOf(t *testing.T, text string, missing ...string) Staff {
	t.Helper()
	return Staff{Roster: mustLoad(t, text), Unavailable: func(m Member) string {
		if slices.Contains(missing, m.Name) {
			return "not installed"
		}
		return ""
	}}
}

func hosted(s Staff) Staff {
	s.Hosted = true
	return s
}

// outcome is the member's name, or the fallback's sentence, or the error.
func outcome(pick Pick, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case pick.Fallback != "":
		return pick.Fallback
	default:
		return pick.Member.Name
	}
}

func by(authors ...string) []string { return authors }

func TestClaudeAlone(t *testing.T) {
	s := staffOf(t, "")
	equal(t, "Check", s.Check(), nil)
	for _, tt := range []struct{ got, want string }{
		{outcome(s.Orchestrator()), "opus is the orchestrator in place of lead (no host session)"},
		{outcome(hosted(s).Orchestrator()), "lead"},
		{outcome(s.Auditor("opus")), "sonnet is the plan auditor in place of opus (is an author)"},
		{outcome(hosted(s).Auditor("lead")), "opus"},
		{outcome(s.Executor(Trivial, nil)), "haiku"},
		{outcome(s.Executor(Default, nil)), "sonnet"},
		{outcome(s.Executor(Hard, nil)), "opus"},
		{outcome(s.Escalation(Trivial, by("haiku"))), "sonnet"},
		{outcome(s.Verifier(by("haiku", "sonnet"))), "opus"},
		{outcome(s.Escalation(Default, by("sonnet"))), "opus"},
		{outcome(s.Verifier(by("sonnet", "opus"))), "haiku is the verifier in place of opus (is an author), sonnet (is an author)"},
		{outcome(s.Escalation(Default, by("haiku", "sonnet"))), "nobody can be the next executor: opus (would leave no independent verifier)"},
		{outcome(s.Escalation(Hard, by("opus"))), "no tier above hard has a member who has not tried yet"},
		{outcome(s.Takeover(by("sonnet", "opus"))), "opus"},
		{outcome(s.Takeover(by("haiku", "sonnet"))), "nobody can be the one to take over: opus (would leave no independent verifier)"},
		{outcome(hosted(s).Takeover(by("haiku", "sonnet"))), "lead"},
		{outcome(s.Reconciler(nil)), "opus"},
		{outcome(s.Reconciler(by("haiku", "sonnet"))), "sonnet is the reconciler in place of opus (would leave no independent verifier)"},
	} {
		equal(t, "pick", tt.got, tt.want)
	}
}

func TestProseRoster(t *testing.T) {
	s, bridged := staffOf(t, prose(t), "outsider"), staffOf(t, prose(t))
	equal(t, "Check", s.Check(), nil)
	for _, tt := range []struct{ got, want string }{
		{outcome(s.Executor(Trivial, nil)), "sonnet is the executor in place of haiku (disabled)"},
		{outcome(s.Auditor("opus")), "sonnet is the plan auditor in place of outsider (not installed)"},
		{outcome(s.Verifier(by("sonnet"))), "opus is the verifier in place of outsider (not installed)"},
		{outcome(s.Escalation(Default, by("sonnet"))), "nobody can be the next executor: opus (would leave no independent verifier)"},
		{outcome(s.Seat("researcher")), "opus is the researcher in place of outsider (not installed)"},
		{outcome(s.Seat("outsider")), "outsider is unavailable: not installed"},
		{outcome(s.Seat("executor")), "sonnet"},
		{outcome(s.Seat("executor.hard")), "opus"},
		{outcome(bridged.Verifier(by("sonnet"))), "outsider"},
		{outcome(bridged.Escalation(Default, by("sonnet"))), "opus"},
	} {
		equal(t, "pick", tt.got, tt.want)
	}
	if got := outcome(s.Seat("reseacher")); !strings.Contains(got, `did you mean "researcher"?`) {
		t.Errorf("an unknown seat gives %q", got)
	}
}

// team is a roster of three Claude models, a Codex and a consultant, with the given assignment.
func team(assignment string) string {
	return `{"assignment": {` + assignment + `}, "members": [
		{"name": "host", "invoke": {"method": "current-session"}},
		{"name": "small", "model": "haiku", "invoke": {"method": "claude-ask"}},
		{"name": "mid", "model": "sonnet", "invoke": {"method": "claude-ask"}},
		{"name": "big", "model": "opus", "invoke": {"method": "claude-ask"}},
		{"name": "codex", "invoke": {"method": "codex-ask"}},
		{"name": "adviser", "provider": "anthropic", "invoke": {"consult": "ask <prompt>"}}]}`
}

const tiers = `"executor": {"trivial": "small", "default": "mid", "hard": "big"}`

func TestExecutorsGoUpThenDown(t *testing.T) {
	for _, tt := range []struct {
		asked   Tier
		missing []string
		want    Tier
	}{
		{Trivial, by("small"), Default},
		{Trivial, by("small", "mid"), Hard},
		{Default, by("mid"), Hard},
		{Default, by("mid", "big"), Trivial},
		{Hard, by("big"), Default},
	} {
		pick, err := staffOf(t, team(tiers), tt.missing...).Executor(tt.asked, nil)
		if err != nil || pick.Tier != tt.want || !strings.Contains(pick.Fallback, tt.missing[0]+" (not installed)") {
			t.Errorf("%s without %v: got %s from %q, want the %s tier", tt.asked, tt.missing, outcome(pick, err), pick.Tier, tt.want)
		}
	}
}

func TestPartialAssignments(t *testing.T) {
	for _, tt := range []struct{ name, got, want string }{
		{"another provider first", outcome(staffOf(t, team(tiers)).Verifier(by("small"))), "codex"},
		{"then the highest tier", outcome(staffOf(t, team(tiers), "codex").Verifier(by("small"))), "big is the verifier in place of codex (not installed)"},
		{"the host leads", outcome(hosted(staffOf(t, team(""))).Orchestrator()), "host"},
		{"else the hard tier", outcome(staffOf(t, team(tiers)).Orchestrator()), "big"},
		{"unless there is a planner", outcome(staffOf(t, team(tiers+`, "orchestrator": "host", "planner": "adviser"`)).Orchestrator()), "adviser is the orchestrator in place of host (no host session)"},
		{"the first member works", outcome(hosted(staffOf(t, team(""))).Executor(Hard, nil)), "small"},
		{"unless it is to judge", outcome(staffOf(t, team(`"verifier": "small"`)).Executor(Hard, nil)), "mid"},
		{"one executor for every tier", outcome(staffOf(t, team(`"executor": "codex"`)).Executor(Trivial, nil)), "codex"},
		{"an executor list escalates", outcome(staffOf(t, team(`"executor": ["mid", "big"]`)).Escalation(Default, by("mid"))), "big"},
		{"a consultant cannot reconcile", outcome(staffOf(t, team(tiers+`, "orchestrator": "adviser"`)).Reconciler(nil)), "big is the reconciler in place of adviser (has no worker command)"},
		{"the host never verifies", outcome(hosted(staffOf(t, team(`"verifier": ["host", "big"]`))).Verifier(nil)), "big is the verifier in place of host (the host session never judges)"},
	} {
		equal(t, tt.name, tt.got, tt.want)
	}
}

func TestCheck(t *testing.T) {
	const hostAndOne = `{"members": [{"name": "host", "invoke": {"method": "current-session"}}, {"name": "a", "invoke": {"method": "claude-ask"}}]}`
	tests := []struct {
		name  string
		staff Staff
		want  []string
	}{
		{"no CLI", hosted(staffOf(t, "", "opus", "sonnet", "haiku")), by("opus, sonnet, haiku (not installed)", "npm install", "auth login", "team demo")},
		{"all disabled", staffOf(t, member(`"enabled": false, "invoke": {"method": "claude-ask"}`)), by("a (disabled)", "team roster enable")},
		{"only the host", hosted(staffOf(t, member(`"invoke": {"method": "current-session"}`))), by("no member but the host")},
		{"only workers", staffOf(t, member(`"invoke": {"worker": "ask"}`)), by("nobody can be the orchestrator", "invoke.consult")},
		{"one provider", staffOf(t, `{"rules": {"independence": "provider"}}`), by("sonnet (has the same provider as opus)", `rules.independence to "model"`)},
		{"no verifier", hosted(staffOf(t, hostAndOne)), by("a would do the work, and nobody can be the verifier")},
		{"no executor", staffOf(t, team(`"executor": "adviser"`)), by("adviser (has no worker command)", "assignment.executor")},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var out bytes.Buffer
			equal(t, "exit code", fail.Report(&out, "team", tt.staff.Check()), fail.WrongCall)
			for _, want := range tt.want {
				if !strings.Contains(out.String(), want) {
					t.Errorf("%q lacks %q", out.String(), want)
				}
			}
		})
	}
}
