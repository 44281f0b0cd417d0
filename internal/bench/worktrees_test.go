package bench

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"agent-team/internal/testkit"
)

func BenchmarkLarge(b *testing.B) {
	const subtasks, parallel, calls = 8, 4, 4 // each is executed and verified twice
	j := job{task: "t", subtasks: independent(subtasks), cases: failOnce, parallel: parallel}
	serial := &figure{what: "8 reworked subtasks, 10,000 files", unit: "s", against: "32 worktrees in turn", target: times(0.4)}
	together := &figure{what: "  the same run", unit: "s", against: "32 worktrees, 4 at once", target: ratio}
	p := newProject(b, 10_000)
	for b.Loop() {
		syscall.Sync() // so that no measurement waits for what the one before it wrote
		run := p.team(j)
		if want := 3 + subtasks*calls; run.Calls != want {
			b.Fatalf("the run made %d calls, not %d", run.Calls, want)
		}
		serial.add(run.seconds, p.addWorktrees(subtasks*calls, 1))
		together.add(run.seconds, p.addWorktrees(subtasks*calls, parallel))
	}
	show(b, serial, together)
}

// addWorktrees returns the seconds that git takes to add n worktrees. Removing them is not counted.
func (p *project) addWorktrees(n, parallel int) float64 {
	dir := testkit.TempDir(p.t)
	var adding errgroup.Group
	adding.SetLimit(parallel)
	syscall.Sync()
	began := time.Now()
	for i := range n {
		adding.Go(func() error {
			_, err := p.try("git", "worktree", "add", "-q", "--detach", filepath.Join(dir, fmt.Sprint(filepath.Base(dir), "-", i)))
			return err
		})
	}
	if err := adding.Wait(); err != nil {
		p.t.Fatal(err)
	}
	return time.Since(began).Seconds()
}
