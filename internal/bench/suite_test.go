package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// slowTest leaves a line in the cache, where a confined gate may write, each time that the whole suite runs.
const slowTest = `import os, unittest
class Slow(unittest.TestCase):
    def test_slow(self):
        with open(os.path.expanduser("~/.cache/suite-runs"), "a") as runs:
            runs.write("run\n")
        self.assertTrue(sum(i * i for i in range(20_000_000)))
`

const addsATest = `execute-*) echo 'def two(): return 2' >>calc.py
printf 'import calc, unittest\nclass Two(unittest.TestCase):\n    def test_two(self): self.assertEqual(calc.two(), 2)\n' >test_two.py
echo done ;;`

// BenchmarkSuite counts how often a passing --quick run that adds a test runs the suite that it has found.
func BenchmarkSuite(b *testing.B) {
	p := newProject(b, 1)
	if _, err := proc.Find("python3", "", p.env); err != nil {
		b.Skip("it needs python3")
	}
	testkit.WriteFile(b, filepath.Join(p.dir, "calc.py"), "def one(): return 1\n")
	testkit.WriteFile(b, filepath.Join(p.dir, "test_slow.py"), slowTest)
	log := filepath.Join(proc.Getenv(p.env, "HOME"), ".cache", "suite-runs")
	runsOf := func(j job) float64 {
		testkit.WriteFile(b, log, "")
		p.team(j)
		lines, err := os.ReadFile(log)
		if err != nil {
			b.Fatal(err)
		}
		return float64(strings.Count(string(lines), "\n"))
	}
	first := &figure{what: "whole suites in a quick run", unit: "runs", target: atMost(3)}
	later := &figure{what: "  on a base that was checked before", unit: "runs", target: atMost(2)}
	for b.Loop() {
		j := job{task: "t", cases: addsATest, project: "{}", flags: []string{"--quick"}, home: testkit.TempDir(b)}
		first.add(runsOf(j), 0)
		later.add(runsOf(j), 0)
	}
	show(b, first, later)
}

// BenchmarkConfinedSuite runs the tests of some of Go's own packages, free and then as a gate is run, under a list.
func BenchmarkConfinedSuite(b *testing.B) {
	testkit.NeedHostList(b)
	env := testkit.Env(b, testkit.GoCache(b))
	testkit.WriteFile(b, filepath.Join(proc.Getenv(env, "HOME"), ".ssh", "key"), "dummy")
	suite := proc.Command{
		Argv: []string{"go", "test", "-short", "-count=1", "encoding/json", "go/parser", "text/template", "archive/tar"},
		Dir:  testkit.TempDir(b), Env: env,
	}
	seconds := func(guard proc.Guard) float64 {
		suite.Guard = guard
		began := time.Now()
		if exit, err := suite.Run(b.Context()); err != nil || exit.Code != 0 {
			b.Fatalf("the suite exited with %d: %v", exit.Code, err)
		}
		return time.Since(began).Seconds()
	}
	seconds(nil) // so that its packages are compiled
	f := &figure{what: "a confined test suite", unit: "s", against: "unconfined", target: times(1.03)}
	for b.Loop() {
		f.add(seconds(confine.Policy{KeepsSecrets: true, Network: confine.Only()}), seconds(nil))
	}
	show(b, f)
}
