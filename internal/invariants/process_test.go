package invariants

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"

	"agent-team/internal/testkit"
)

// outcome is how a command ended.
type outcome struct {
	args           []string
	code           int
	stdout, stderr string
}

// process is a command that has been started.
type process struct {
	cmd     *exec.Cmd
	ended   chan struct{}
	outcome outcome // once it has ended
}

func (w *world) start(dir string, argv ...string) *process {
	var stdout, stderr bytes.Buffer
	p := &process{cmd: exec.Command(argv[0], argv[1:]...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env = dir, w.env
	p.cmd.Stdout, p.cmd.Stderr = &stdout, &stderr
	w.must(p.cmd.Start())
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // the exit code tells how it ended
		p.outcome = outcome{argv[1:], p.cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}()
	return p
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (w *world) execute(dir string, argv ...string) outcome {
	p := w.start(dir, argv...)
	defer func() { _ = p.cmd.Process.Kill() }() // it is still there only if the wait gave up
	testkit.WaitFor(w.t, strings.Join(argv, " "), p.hasEnded)
	return p.outcome
}

func (w *world) team(args ...string) outcome {
	return w.execute(w.project, append([]string{w.binary}, args...)...)
}

// teamJSON decodes what a command that only looks prints.
func (w *world) teamJSON(into any, args ...string) {
	out := w.team(append(args, "--json")...)
	if err := json.Unmarshal([]byte(out.stdout), into); err != nil || out.code != 0 {
		w.t.Fatalf("team %v exits %d: %v\n%s", args, out.code, err, out.stderr)
	}
}

func (w *world) git(args ...string) string {
	out := w.execute(w.project, append([]string{"git"}, args...)...)
	if out.code != 0 {
		w.must(errors.New("git " + strings.Join(args, " ") + ": " + out.stderr))
	}
	return out.stdout
}
