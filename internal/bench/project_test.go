package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-team/internal/plan"
	"agent-team/internal/testkit"
	"agent-team/internal/view/report"
)

// member answers at once. A job's own cases come first; any other call does its job well.
const member = `case $TEAM_STEP-$TEAM_SUBTASK-$TEAM_ATTEMPT in
%s
plan-*) cat "$PLAN" ;;
audit-*) echo 'VERDICT: approve' ;;
execute-*) echo "$TEAM_ATTEMPT" >"$TEAM_SUBTASK.txt"; echo done ;;
*) echo 'VERDICT: pass' ;;
esac`

// project is a repository, and a user who has nothing else.
type project struct {
	t   testing.TB
	dir string
	env []string
}

// newProject commits this many files of about 1 KB, twenty to a folder, and packs them as a clone has them.
func newProject(t testing.TB, files int, env ...string) *project {
	p := &project{t, testkit.TempDir(t), testkit.Env(t, env...)}
	for i := range files {
		testkit.WriteFile(t, filepath.Join(p.dir, fmt.Sprintf("src/p%d/f%d.txt", i/20, i)), strings.Repeat(fmt.Sprintf("a line of the file %5d\n", i), 40))
	}
	p.run("sh", "-ec", "git init -q; git -c core.bigFileThreshold=1 add -A; git -c gc.auto=0 -c user.name=User -c user.email=user@example.com commit -qm start; git gc -q")
	return p
}

// outcome is what a command printed, and what it took.
type outcome struct {
	stdout  string
	seconds float64
	peakMB  float64 // of the largest of its processes
}

func (p *project) try(program string, args ...string) (outcome, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, p.env, &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return outcome{}, fmt.Errorf("%s: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	return outcome{stdout.String(), time.Since(began).Seconds(), testkit.PeakMB(cmd)}, nil
}

func (p *project) run(program string, args ...string) outcome {
	p.t.Helper()
	got, err := p.try(program, args...)
	if err != nil {
		p.t.Fatal(err)
	}
	return got
}

// job is a run to make with scripted, confined members.
type job struct {
	task     string
	subtasks []plan.Subtask
	cases    string // for member
	parallel int
	project  string // the roster's, as JSON; the plan then has no integration test
	flags    []string
	home     string // optional; that of an earlier job
}

// finished is a run that was applied.
type finished struct {
	outcome `json:"-"`
	Dir     string      `json:"dir"`
	Calls   int         `json:"calls"`
	Time    report.Time `json:"time"`
}

// team takes the job through the whole protocol, in a home of its own, and then takes the result out of the project again.
func (p *project) team(j job) finished {
	p.t.Helper()
	home, state := cmp.Or(j.home, testkit.TempDir(p.t)), testkit.TempDir(p.t)
	whole := plan.Plan{Subtasks: j.subtasks}
	if j.project == "" {
		j.project, whole.IntegrationTest = "{}", "test -s "+j.subtasks[0].ID+".txt"
	}
	planned, err := json.Marshal(whole)
	if err != nil {
		p.t.Fatal(err)
	}
	command := testkit.Script(p.t, fmt.Sprintf(member, j.cases)) + " <prompt> <channel>"
	reach := fmt.Sprintf(`"writable": [], "invoke": {"method": "wrapper", "consult": %[1]q, "worker": %[1]q}`, command)
	testkit.WriteFile(p.t, filepath.Join(home, "team.json"), fmt.Sprintf(`{
		"members": [{"name": "maker", %[1]s}, {"name": "judge", %[1]s}],
		"assignment": {"orchestrator": "maker", "executor": {"default": "maker"}, "plan_auditor": "judge", "verifier": "judge"},
		"rules": {"max_subtasks": 200, "max_calls": 1000, "max_parallel": %[2]d}, "project": %[3]s}`,
		reach, max(1, j.parallel), j.project))
	user := *p
	user.env = append([]string{
		"AGENT_TEAM_HOME=" + home, "XDG_STATE_HOME=" + state, "PLAN=" + testkit.WriteFile(p.t, filepath.Join(home, "plan.json"), string(planned)),
	}, p.env...)
	return user.teamRun(append(j.flags, j.task)...)
}

func (p *project) teamRun(args ...string) finished {
	p.t.Helper()
	team := testkit.Binary(p.t, "team")
	run := finished{outcome: p.run(team, append([]string{"run", "--json"}, args...)...)}
	if err := json.Unmarshal([]byte(run.stdout), &run); err != nil {
		p.t.Fatal(err)
	}
	p.run(team, "undo")
	return run
}

// subtask writes one file, and has a real gate that looks for it.
func subtask(id string, after ...string) plan.Subtask {
	return plan.Subtask{ID: id, Goal: "g", Acceptance: []string{"a"}, Test: "test -s " + id + ".txt", DependsOn: after}
}

func independent(n int) (subtasks []plan.Subtask) {
	for i := range n {
		subtasks = append(subtasks, subtask(fmt.Sprint("s", i)))
	}
	return subtasks
}
