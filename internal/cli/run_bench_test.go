package cli

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/testkit"
	"agent-team/internal/workflow/task"
)

// benchTeam makes an empty repository, and a home whose two members are the script. It returns the
// home, and a function that runs team there and gives its stdout. extra is more keys for the roster.
func benchTeam(b *testing.B, script, extra string) (home string, team func(args ...string) string) {
	project, home := testkit.TempDir(b), testkit.TempDir(b)
	member := fmt.Sprintf(`"writable": [], "invoke": {"method": "wrapper", "consult": %[1]q, "worker": %[1]q}`, testkit.Script(b, script)+" <prompt>")
	testkit.WriteFile(b, filepath.Join(home, "team.json"), `{"members": [{"name": "a", `+member+`}, {"name": "b", `+member+`}],`+extra+`}`)
	env, binary := testkit.Env(b, "AGENT_TEAM_HOME="+home), testkit.Binary(b, "team")
	do := func(program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = project, env
		out, err := cmd.Output()
		if err != nil {
			b.Fatalf("%v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	do("git", "init", "-q")
	return home, func(args ...string) string { return do(binary, args...) }
}

// BenchmarkNote is the time from sending a note until a live engine has it in its journal.
func BenchmarkNote(b *testing.B) {
	home, team := benchTeam(b, "sleep 600", "")
	id := team("run", "--detach", "--quick", "task")
	defer team("stop", id)

	var worst time.Duration
	for b.Loop() {
		began := time.Now()
		if err := engine.Send(context.Background(), filepath.Join(home, "runs", id), engine.Message{Kind: task.Tell, Text: "note"}); err != nil {
			b.Fatal(err)
		}
		worst = max(worst, time.Since(began))
	}
	b.ReportMetric(float64(worst.Milliseconds()), "worst-ms")
}

// BenchmarkSquads runs two halves of 5 s each, of which the planner made one depend on the other, with squads and as one stream.
func BenchmarkSquads(b *testing.B) {
	_, team := benchTeam(b, `case $TEAM_STEP in
plan) echo '{"contract": [{"name": "GET /x", "spec": "s", "provider": "api"}], "integration_test": "true", "subtasks": [
 {"id": "api", "goal": "g", "acceptance": ["x"], "test": "true", "files": ["api/f"]},
 {"id": "web", "goal": "g", "acceptance": ["x"], "test": "true", "files": ["web/f"], "depends_on": ["api"]}]}' ;;
audit) echo 'VERDICT: approve' ;;
execute) sleep 5; mkdir "$TEAM_SUBTASK"; echo done | tee "$TEAM_SUBTASK/f" ;;
*) echo 'VERDICT: pass' ;;
esac`, `"squads": {"api": {"charter": "c", "owns": ["api/**"], "acceptance": "true"}, "web": {"charter": "c", "owns": ["web/**"], "acceptance": "true"}}`)
	timed := func(args ...string) time.Duration {
		began := time.Now()
		team(append([]string{"run", "--no-apply", "task"}, args...)...)
		return time.Since(began)
	}
	var together, serial time.Duration
	for b.Loop() {
		together += timed("--squad", "api,web")
		serial += timed()
	}
	b.ReportMetric(together.Seconds()/serial.Seconds(), "of-serial")
}
