package projects

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// The roster says nothing of the project. It allows no rework, since the executor would only repeat itself.
const rosterFormat = `{
	"members": [%s],
	"assignment": {"orchestrator": "lead", "executor": "coder", "plan_auditor": "critic", "verifier": "critic"},
	"rules": {"max_rework_cycles": 0}
}`

const memberFormat = `{
	"name": %[1]q, "provider": %[1]q, "model": %[1]q, "writable": [%[3]q],
	"invoke": {"method": "wrapper", "consult": %[2]q, "worker": %[2]q}
}`

const planFormat = `{"subtasks": [
	{"id": "double", "goal": "Add a function that doubles.", "acceptance": ["It has a test."], "test": %q}
]}`

// team is a home whose members are testdata/member.sh, confined.
type team struct {
	home string
	work string // the members' scripts and records
}

// newTeam returns members who plan one subtask with the test, make the change, and pass it.
func newTeam(t *testing.T, test string, change files) team {
	t.Helper()
	m := team{home: testkit.TempDir(t), work: testkit.TempDir(t)}
	script := filepath.Join(testkit.Root(), "testdata", "member.sh")
	var members []string
	for _, name := range []string{"lead", "coder", "critic"} {
		command := fmt.Sprintf(`'%s' %s <channel> "<prompt>"`, script, name)
		members = append(members, fmt.Sprintf(memberFormat, name, command, m.work))
	}
	files{"team.json": fmt.Sprintf(rosterFormat, strings.Join(members, ","))}.write(t, m.home)
	files{
		"plan.json":      fmt.Sprintf(planFormat, test),
		"script/execute": `cp -R "$WORK/change/." . && echo done`,
	}.write(t, m.work)
	change.write(t, filepath.Join(m.work, "change"))
	return m
}

func (m team) env() []string { return []string{"AGENT_TEAM_HOME=" + m.home, "WORK=" + m.work} }

// gateLogs returns what the gates and setup commands of the home's runs printed.
func (m team) gateLogs(t *testing.T) string {
	t.Helper()
	var logs strings.Builder
	must(t, filepath.WalkDir(m.home, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".log" {
			return err
		}
		text, err := os.ReadFile(path)
		fmt.Fprintf(&logs, "-- %s --\n%s", path, text)
		return err
	}))
	return logs.String()
}
