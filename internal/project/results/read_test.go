package results

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"agent-team/internal/testkit"
)

func recordings(t testing.TB) []string {
	t.Helper()
	names, err := filepath.Glob("testdata/recorded/*.txtar")
	must(t, err)
	for i, name := range names {
		names[i] = strings.TrimSuffix(filepath.Base(name), ".txtar")
	}
	return names
}

// replay returns a recorded run as if it had happened in a new checkout.
func replay(t testing.TB, recording string, index int) Run {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "recorded", recording+".txtar"))
	must(t, err)
	run := Run{Root: loadProject(t, recording).checkout(t), Began: time.Now().Add(-time.Minute)}
	for _, file := range archive.Files {
		name, found := strings.CutPrefix(file.Name, fmt.Sprint(index, "/"))
		if !found {
			continue
		}
		text := strings.ReplaceAll(string(file.Data), recordedRoot, run.Root)
		if name == "run" {
			parts := strings.SplitN(text, "\n", 3)
			run.Command, run.Exit, run.Output = parts[0], number(parts[1]), parts[2]
			continue
		}
		age, name, _ := strings.Cut(name, "/")
		written := testkit.WriteFile(t, filepath.Join(run.Root, name), text)
		if age == "old" {
			must(t, os.Chtimes(written, time.Time{}, run.Began.Add(-time.Second)))
		}
		if path.Base(name) == "junit.xml" {
			run.JUnit = []string{"**/junit.xml"}
		}
	}
	return run
}

func (e example) check(t *testing.T, report *Report) {
	t.Helper()
	if (report == nil) != (e.counts == "nil") {
		t.Fatalf("%s: got %+v, want %s", e.command, report, e.counts)
	}
	if report == nil {
		return
	}
	names := map[bool]string{true: "all", false: "some"}[report.NamesAll]
	got := fmt.Sprintf("%d/%d/%d %s", report.Passed, report.Failed, report.Skipped, names)
	matches, err := filepath.Match(strings.ReplaceAll(e.counts, "/", ","), strings.ReplaceAll(got, "/", ","))
	must(t, err)
	if !matches {
		t.Errorf("%s: counts are %s, want %s", e.command, got, e.counts)
	}
	finished := e.unfinished == "-"
	if finished != (report.Unfinished == "") || !finished && !strings.Contains(report.Unfinished, e.unfinished) {
		t.Errorf("%s: Unfinished is %q, want %q", e.command, report.Unfinished, e.unfinished)
	}
	for _, want := range e.tests {
		if !slices.ContainsFunc(report.Tests, func(test Test) bool {
			return string(test.Status) == want[0] && test.Name == want[1] && test.File == want[2] &&
				strings.Contains(test.Output, want[3])
		}) {
			t.Errorf("%s: no test %q in %q", e.command, want, report.Tests)
		}
	}
}

func TestRecordedRuns(t *testing.T) {
	for _, recording := range recordings(t) {
		t.Run(recording, func(t *testing.T) {
			for i, e := range loadProject(t, recording).examples {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					run := replay(t, recording, i)
					if run.Command != e.command {
						t.Fatalf("recorded %q, not %q: record it again", run.Command, e.command)
					}
					e.check(t, Read(run))
					run.Output = strings.ReplaceAll(run.Output, "\n", "\r\n")
					e.check(t, Read(run))
				})
			}
		})
	}
}

// TestRealRunners runs the main examples with what is installed here, and with the settings of Env.
func TestRealRunners(t *testing.T) {
	tests := []struct {
		program, project string
		examples         []int
	}{
		{"go", "go", []int{1, 2, 7, 11, 13}},
		{"python3", "unittest", []int{0, 1, 2, 4, 5}},
	}
	for _, tt := range tests {
		t.Run(tt.project, func(t *testing.T) {
			env := testkit.Env(t, testkit.GoCache(t))
			probe := exec.Command("sh", "-c", "command -v "+tt.program)
			probe.Env = env
			if probe.Run() != nil {
				t.Skip("needs " + tt.program)
			}
			p := loadProject(t, tt.project)
			root := p.checkout(t)
			for _, i := range tt.examples {
				p.examples[i].check(t, Read(execute(t, root, p.examples[i].command, env)))
			}
		})
	}
}
