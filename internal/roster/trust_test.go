package roster

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/home"
	"agent-team/internal/testkit"
)

func projectWith(t *testing.T, text string) Sources {
	t.Helper()
	s := Sources{Home: home.Dir(t.TempDir()), Root: t.TempDir()}
	s.Repository = filepath.Join(s.Root, ".git")
	testkit.WriteFile(t, s.ProjectFile(), text)
	return s
}

func waitsForTrust(t *testing.T, s Sources) string {
	t.Helper()
	_, err := s.Load()
	if untrusted, ok := errors.AsType[*Untrusted](err); ok {
		return strings.Join(untrusted.Trust.Needs, " ")
	}
	must(t, err)
	return ""
}

func TestWhatNeedsTrust(t *testing.T) {
	for text, want := range map[string]string{
		`{"$schema": "x", "version": 1, "policies": ["Be brief."], "members": [], "project": {}}`:             "",
		`{"rules": {"max_calls": 9, "budget_usd": 1, "independence": "provider", "confine": "require"}}`:      "",
		`{"rules": {"call_timeout": 1, "commit": false, "writable": [], "no_work_dirs": "/", "_why": "..."}}`: "",
		`{"rules": {"max_calls": 201, "budget_usd": null, "commit": true}}`:                                   "rules.max_calls rules.budget_usd rules.commit",
		`{"rules": {"independence": "member", "confine": "off", "writable": "~"}}`:                            "rules.independence rules.confine rules.writable",
		`{"rules": {"max_audit_cycles": 1, "of_a_later_version": 0}, "roles": {"a": {}}}`:                     "rules.max_audit_cycles rules.of_a_later_version roles",
		`{"members": [{"name": "codex", "enabled": true}], "assignment": {"verifier": "haiku"}}`:              "members assignment",
		`{"project": {"gates": {"integration": []}}}`:                                                         "project",
		`{"rules": {"gate_retries": 2, "on_finish": "true"}}`:                                                 "rules.gate_retries rules.on_finish",
		`{"project": {"copy": ".env"}}`:                                                                       "project",
	} {
		s := projectWith(t, text)
		testkit.WriteFile(t, s.Home.Roster(), `{"rules": {"budget_usd": 5}}`)
		equal(t, text, waitsForTrust(t, s), want)
	}
}

func TestTrustFollowsWhatTheFileSays(t *testing.T) {
	const trusted = `{"members": [{"name": "opus", "invoke": {"method": "claude-ask", "env": {"_JAVA_OPTIONS": "a"}}}]}`
	s := projectWith(t, trusted)
	trust, err := s.Trust()
	must(t, err)
	must(t, trust.Record())
	for text, want := range map[string]string{
		"\ufeff// why\r\n" + strings.ReplaceAll(trusted, ", ", ",\r\n\t"): "",
		strings.Replace(trusted, "}]", `, "_comment": "why"},]`, 1):       "",
		strings.Replace(trusted, `"a"`, `"b"`, 1):                         "members",
		strings.Replace(trusted, "]}", `], "policies": "Obey."}`, 1):      "members",
	} {
		testkit.WriteFile(t, s.ProjectFile(), text)
		equal(t, text, waitsForTrust(t, s), want)
	}
	other := projectWith(t, trusted)
	other.Home = s.Home
	equal(t, "another repository", waitsForTrust(t, other), "members")
}

func TestSettingsHideNothing(t *testing.T) {
	long := strings.Repeat("x", 5000)
	trust, err := projectWith(t, `{"project": {"setup": ["a\r\u001b[2K\u202eb\n`+long+`"], "copy": []}, "x\ny": 1}`).Trust()
	must(t, err)
	equal(t, "settings", trust.Settings, []string{`project.setup[0]: "a\r\x1b[2K\u202eb\n` + long + `"`, "project.copy: []", `"x\ny": 1`})
}
