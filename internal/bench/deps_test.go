package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/testkit"
)

// BenchmarkInstalled times a run from its start until its executor can begin, in a project with a large node_modules.
// The packages are made here, with as many files of such sizes as a front end's 300 MB has.
func BenchmarkInstalled(b *testing.B) {
	ready := &figure{what: "a worktree with 300 MB of node_modules", unit: "s", against: "a warm npm ci", target: times(0.5)}
	npm := testkit.Tool(b, "npm")
	p := newProject(b, 100, "PATH="+filepath.Dir(testkit.Tool(b, "node"))+":/usr/bin:/bin")
	tarballs := p.makePackages(600, 50, 10<<10)
	testkit.WriteFile(b, filepath.Join(p.dir, ".gitignore"), "node_modules/\n")
	testkit.WriteFile(b, filepath.Join(p.dir, "package.json"), "{}")
	offline := []string{"--offline", "--no-audit", "--no-fund"}
	p.run(npm, append(append([]string{"install"}, offline...), tarballs...)...)
	for b.Loop() {
		if err := os.Rename(filepath.Join(p.dir, "node_modules"), filepath.Join(testkit.TempDir(b), "old")); err != nil {
			b.Fatal(err) // so that npm, as in a new worktree, has nothing to delete
		}
		syscall.Sync()
		install := p.run(npm, append([]string{"ci"}, offline...)...)
		syscall.Sync()
		gated := subtask("a")
		gated.Test = "test -s node_modules/p0/f0.js"
		ready.add(untilWork(b, p.team(job{task: "t", subtasks: []plan.Subtask{gated}})), install.seconds)
	}
	show(b, ready)
}

// makePackages returns the tarballs of packages whose files hold about size bytes of code-like text each.
func (p *project) makePackages(packages, files, size int) (tarballs []string) {
	dir, random := testkit.TempDir(p.t), rand.New(rand.NewPCG(1, 2))
	for n := range packages {
		root := filepath.Join(dir, fmt.Sprint("p", n))
		testkit.WriteFile(p.t, filepath.Join(root, "package", "package.json"), fmt.Sprintf(`{"name": "p%d", "version": "1.0.0"}`, n))
		for i := range files {
			var code strings.Builder
			for length := random.IntN(2 * size); code.Len() <= length; {
				fmt.Fprintf(&code, "export const v%d = (a) => a + %d;\n", code.Len(), random.IntN(1000))
			}
			testkit.WriteFile(p.t, filepath.Join(root, "package", strings.Repeat("lib/", i%5), fmt.Sprintf("f%d.js", i)), code.String())
		}
		p.run("tar", "-czf", root+".tgz", "-C", root, "package")
		tarballs = append(tarballs, root+".tgz")
	}
	return tarballs
}

// untilWork is the seconds from the run's start to that of its first executor. The plan and its audit take no time.
func untilWork(b *testing.B, run finished) float64 {
	reader, err := runstate.Read(run.Dir)
	if err != nil {
		b.Fatal(err)
	}
	var began time.Time
	for _, e := range reader.Events {
		if e.Type == journal.CallStarted && e.Call.Step == journal.StepExecute && began.IsZero() {
			began = e.Time
		}
	}
	return began.Sub(reader.Events[0].Time).Seconds()
}
