package cli

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-team/internal/protocol"
	"agent-team/internal/run"
	"agent-team/internal/testkit"
)

// BenchmarkNote is the time from sending a note until a live engine has it in its journal.
func BenchmarkNote(b *testing.B) {
	project, home := testkit.TempDir(b), testkit.TempDir(b)
	member := `"invoke": {"method": "wrapper", "consult": "sleep 600", "worker": "sleep 600"}`
	testkit.WriteFile(b, filepath.Join(home, "team.json"), `{"members": [{"name": "a", `+member+`}, {"name": "b", `+member+`}]}`)
	env, team := testkit.Env(b, "AGENT_TEAM_HOME="+home), testkit.Binary(b, "team")
	do := func(argv ...string) string {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = project, env
		out, err := cmd.Output()
		if err != nil {
			b.Fatalf("%v: %v", argv, err)
		}
		return strings.TrimSpace(string(out))
	}
	do("git", "init", "-q")
	id := do(team, "run", "--detach", "--quick", "task")
	defer do(team, "stop", id)

	var worst time.Duration
	for b.Loop() {
		began := time.Now()
		if err := run.Send(context.Background(), filepath.Join(home, "runs", id), run.Message{Kind: protocol.Tell, Text: "note"}); err != nil {
			b.Fatal(err)
		}
		worst = max(worst, time.Since(began))
	}
	b.ReportMetric(float64(worst.Milliseconds()), "worst-ms")
}
