package bench

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/plan"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func BenchmarkTokens(b *testing.B) {
	var figures []*figure // the same every time
	for b.Loop() {
		figures = append(briefSizes(b), calls(b))
	}
	show(b, figures...)
	show(b, firstRequest(b)) // last, since it skips without the pinned claude
}

func TestASmallRunMakesFiveCalls(t *testing.T) {
	t.Parallel()
	hold(t, calls(t))
}

func TestBriefsAreShort(t *testing.T) {
	t.Parallel()
	hold(t, briefSizes(t)...)
}

func TestAVerificationIsLighterThanPlainClaude(t *testing.T) {
	t.Parallel()
	hold(t, firstRequest(t))
}

func calls(t testing.TB) *figure {
	f := &figure{what: "a one-subtask run", unit: "calls", target: atMost(5)}
	f.add(float64(newProject(t, 1).team(job{task: "t", subtasks: independent(1)}).Calls), 0)
	return f
}

// briefs runs one subtask, which is sent back once, and returns what members read by step, in order.
func briefs(t testing.TB, task string, s plan.Subtask) map[string][]string {
	run := newProject(t, 1).team(job{task: task, subtasks: []plan.Subtask{s}, cases: failOnce})
	files, _ := filepath.Glob(filepath.Join(run.Dir, "briefs", "*.md")) // the pattern is well formed
	bySteps := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		_, step, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".md"), "-")
		bySteps[step] = append(bySteps[step], string(text))
	}
	return bySteps
}

var steps = []string{"plan", "audit", "execute", "verify", "review"}

// briefSizes counts whole briefs as our own text, since the task's material in them is a few words.
func briefSizes(t testing.TB) (figures []*figure) {
	read := briefs(t, "t", subtask("s"))
	for _, step := range steps {
		f := &figure{what: "the " + step + " brief", unit: "bytes", target: atMost(3500)}
		f.add(float64(len(read[step][0])), 0)
		figures = append(figures, f)
		for _, again := range read[step][1:] {
			f := &figure{what: "  the same, after a finding", unit: "bytes", against: "the first", target: atMost(3000)}
			f.add(float64(len(again)), float64(len(read[step][0])))
			figures = append(figures, f)
		}
	}
	return figures
}

func TestBriefsBeginWithWhatIsStableAndRepeatNothing(t *testing.T) {
	t.Parallel()
	other := subtask("other")
	other.Goal, other.Acceptance = "the other goal", []string{"the other criterion"}
	one, two := briefs(t, "t", subtask("s")), briefs(t, "the other task", other)
	for _, step := range steps {
		a, b, shared := one[step][0], two[step][0], 0
		for shared < min(len(a), len(b)) && a[shared] == b[shared] {
			shared++
		}
		if shared < len(a)*6/10 {
			t.Errorf("two tasks' %s briefs share only their first %d bytes of %d:\n%s", step, shared, len(a), a[:shared])
		}
	}
	for _, step := range []string{"execute", "verify"} {
		instructions, _, _ := strings.Cut(two[step][0], "\n")
		for _, known := range []string{instructions, other.Goal, other.Acceptance[0]} {
			if !strings.Contains(two[step][0], known) || strings.Contains(two[step][1], known) {
				t.Errorf("%q is to be in the first %s brief alone; the second is:\n%s", known, step, two[step][1])
			}
		}
	}
}

// firstRequest compares what the real Claude Code sends for a verification, brief included, with what it sends for one word.
func firstRequest(t testing.TB) *figure {
	claude := testkit.Agent(t, "claude")
	const written = "the executor's line"
	server := model.Start(t, func(req model.Request) model.Response {
		if slices.Contains(req.Tools, "Write") && req.Prompt != "hi" {
			return model.Steps(model.Call("Write", model.Input{"file_path": "s.txt", "content": written}), model.Say("done"))(req)
		}
		return model.Say("VERDICT: pass")
	})
	p := newProject(t, 1, append(server.ClaudeEnv(), "CLAUDE_ASK_BIN="+claude)...)
	p.run(testkit.Binary(t, "team"), "run", "--quick", "--no-apply", "t")
	requests := server.Requests()
	verification := slices.IndexFunc(requests, func(req model.Request) bool { return strings.Contains(req.Prompt, "+"+written) })
	if verification < 0 {
		t.Fatal("no request holds the diff")
	}
	p.run(claude, "-p", "--model", requests[verification].Model, "hi")

	f := &figure{what: "a verification's first request", unit: "kB", against: "claude -p hi", target: times(0.35)}
	f.add(float64(requests[verification].Size)/1000, float64(server.Requests()[len(requests)].Size)/1000)
	return f
}
