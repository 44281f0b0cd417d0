package squad

import (
	"strings"
	"testing"

	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

const polyglots = `{
  "members": [{"name": "opus", "languages": "Go"}, {"name": "sonnet", "languages": ["typescript", "css"]},
              {"name": "haiku", "languages": ["ts"]}, {"name": "codex", "languages": ["typescript"]}],
  "assignment": {"executor": {"default": ["opus", "haiku", "sonnet"]}}
}`

func TestCrewFor(t *testing.T) {
	r := load(t, polyglots)
	page := plan.Subtask{Files: []string{"web/*.{tsx,css}"}}
	same(t, "with no squad", CrewFor(r, nil, page), Crew{Workers: strings.Fields("sonnet haiku"), Reviewers: []string{"sonnet"}})
	same(t, "with no language", CrewFor(r, nil, plan.Subtask{Files: []string{"web/**"}}), Crew{})
	sq := Squad{"api", roster.Squad{
		Worker: []string{"haiku"}, Manager: []string{"codex", "sonnet"}, Members: []string{"sonnet", "opus"}, Match: roster.Match{Extensions: []string{".go"}},
	}}
	folder := plan.Subtask{Tier: plan.Trivial, Files: []string{"api/**"}}
	same(t, "in a squad", CrewFor(r, &sq, folder), Crew{Workers: strings.Fields("haiku opus"), Reviewers: []string{"opus"}, Manager: "sonnet"})
	same(t, "ranked", Ranked(r, sq, folder), strings.Fields("opus haiku sonnet"))
}
