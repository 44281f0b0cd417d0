package roster

import (
	"strings"
	"testing"
)

const ownSquads = `{
  "members": [{"name": "haiku", "languages": ["go"]}],
  "project": {"squads": "notes"},
  "rules": {"squad_library": false},
  "squads": {
    "_comment": "Ours.",
    "backend-go": {"owns": "services/**", "worker": "opus", "match": {"priority": 2}},
    "notes": {"owns": ["notes/"], "reviewer": ["opus", "sonnet"], "skills": "prose"}
  }
}`

func TestSquadsMergeFieldByField(t *testing.T) {
	want := mustLoad(t, `{}`).Squads["backend-go"]
	want.Owns, want.Worker, want.Match.Priority = by("services/**"), by("opus"), 2
	r := mustLoad(t, ownSquads)
	equal(t, "ids", r.SquadIDs(), by("backend-go", "backend-node", "backend-python", "docs", "frontend-react", "infra", "notes"))
	equal(t, "backend-go", r.Squads["backend-go"], want)
}

func TestSquadProblems(t *testing.T) {
	for squad, want := range map[string]string{
		`"a/b": {"owns": "a"}`:                 "cannot be a squad's id",
		`"a": {"charter": "c"}`:                `squads.a: a squad needs "owns"`,
		`"a": {"owns": ["a", "../b"]}`:         `squads.a.owns[1]: "../b" is not a glob`,
		`"docs": {"match": {"files": "a.{b"}}`: "its braces do not pair up",
		`"docs": {"manager": "opsu"}`:          `squads.docs.manager[0]: "opsu" is not a member`,
	} {
		if _, err := loadText(t, `{"squads": {`+squad+`}}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", squad, err, want)
		}
	}
}

func TestPreferredMembersComeFirst(t *testing.T) {
	s := staffOf(t, `{}`)
	s.Workers, s.Reviewers = by("codex", "haiku"), by("haiku")
	worker, err := s.Executor(Hard, nil)
	must(t, err)
	equal(t, "tier", worker.Tier, Hard)
	equal(t, "worker", worker.Fallback, "haiku is the executor in place of codex (disabled)")
	own, err := s.Verifier(by("haiku"))
	must(t, err)
	equal(t, "verifier of haiku", own.Fallback, "opus is the verifier in place of haiku (is an author)")
	other, err := s.Verifier(by("sonnet"))
	must(t, err)
	equal(t, "verifier of sonnet", other.Member.Name, "haiku")
}
