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

// uneven has long and short work at every depth: in waves it would take 19 s, and its critical path is 12 s.
var uneven = []struct {
	id      string
	seconds int
	after   []string
}{
	{"a1", 1, nil}, {"a2", 5, nil}, {"a3", 2, nil}, {"a4", 3, nil}, {"a5", 4, nil},
	{"b1", 5, []string{"a1"}}, {"b2", 1, []string{"a2"}}, {"b3", 2, []string{"a1", "a3"}}, {"b4", 3, []string{"a4"}},
	{"c1", 1, []string{"b1"}}, {"c2", 5, []string{"b3"}}, {"c3", 2, []string{"b2", "b4"}}, {"c4", 3, []string{"a5", "b3"}},
	{"d1", 4, []string{"c1", "c4"}}, {"d2", 3, []string{"c2", "c3"}}, {"d3", 1, []string{"c2"}},
}

func BenchmarkUneven(b *testing.B) {
	j := job{task: "t", parallel: len(uneven)}
	ends, critical := map[string]int{}, 0
	for _, s := range uneven {
		j.subtasks = append(j.subtasks, subtask(s.id, s.after...))
		j.cases += fmt.Sprintf("execute-%s-*) sleep %d; echo done | tee %[1]s.txt ;;\n", s.id, s.seconds)
		for _, id := range s.after {
			ends[s.id] = max(ends[s.id], ends[id])
		}
		ends[s.id] += s.seconds
		critical = max(critical, ends[s.id])
	}
	f := &figure{what: "16 uneven subtasks", unit: "s", against: "their critical path", target: times(1.10)}
	p := newProject(b, 20)
	for b.Loop() {
		f.add(p.team(j).seconds, float64(critical))
	}
	show(b, f)
}

func BenchmarkMany(b *testing.B) {
	took := &figure{what: "160 instant subtasks", unit: "s", against: "16 of them", target: times(12)}
	memory := &figure{what: "  the engine's peak memory", unit: "MB", against: "with 16", target: atMost(60)}
	for b.Loop() {
		few := newProject(b, 20).team(job{task: "t", subtasks: independent(16), parallel: 16})
		many := newProject(b, 20).team(job{task: "t", subtasks: independent(160), parallel: 160})
		took.add(many.seconds, few.seconds)
		memory.add(many.peakMB, few.peakMB)
	}
	show(b, took, memory)
}

// failOnce has the verifier send each subtask back once.
const failOnce = `verify-*-1) printf 'BUGS:\n- blocking: f\nVERDICT: fail\n' ;;
verify-*) printf 'F1: fixed\nVERDICT: pass\n' ;;`

func BenchmarkLarge(b *testing.B) {
	const subtasks, parallel, calls = 8, 4, 4 // each is executed and verified twice
	j := job{task: "t", subtasks: independent(subtasks), cases: failOnce, parallel: parallel}
	serial := &figure{what: "8 reworked subtasks, 10,000 files", unit: "s", against: "32 worktrees in turn", target: times(0.4)}
	together := &figure{what: "  the same run", unit: "s", against: "32 worktrees, 4 at once", target: times(0.4)}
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
