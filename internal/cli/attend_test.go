package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

// workshop is a project whose team is testdata/member.sh, with a plan that makes a.txt.
type workshop struct {
	t               testing.TB
	team, work, dir string
	env             []string
}

func newWorkshop(t testing.TB) *workshop {
	t.Helper()
	work := testkit.TempDir(t)
	w := &workshop{t, testkit.Binary(t, "team"), work, filepath.Join(work, "project"), testkit.Env(t, "WORK="+work, "AGENT_TEAM_HOME="+filepath.Join(work, "home"))}
	var members []string
	for _, name := range []string{"lead", "mid", "critic"} {
		command, _ := json.Marshal(fmt.Sprintf(`'%s' %s <channel> "<prompt>"`, filepath.Join(testkit.Root(), "testdata", "member.sh"), name))
		members = append(members, fmt.Sprintf(
			`{"name": %[1]q, "provider": %[1]q, "model": %[1]q, "invoke": {"method": "wrapper", "consult": %[2]s, "worker": %[2]s}}`, name, command))
	}
	w.write("home/team.json", `{"members": [`+strings.Join(members, ",")+`],
"assignment": {"orchestrator": "lead", "executor": {"default": "mid"}, "plan_auditor": "critic", "verifier": "critic"}}`)
	w.write("plan.json", planToMake("a"))
	w.write("project/README", "A project.\n")
	w.run("sh", "-ec", "git init -q; git add -A; git -c user.name=User -c user.email=user@example.com commit -qm start")
	t.Cleanup(func() { _ = w.command(w.team, "stop").Run() }) // there is an engine only if the run was left unfinished
	return w
}

func planToMake(id string) string {
	return fmt.Sprintf(`{"subtasks": [{"id": "%[1]s", "goal": "GOAL-%[1]s", "acceptance": ["CRITERION-%[1]s"], "test": "test -f %[1]s.txt"}]}`, id)
}

func (w *workshop) write(name, text string) string {
	return testkit.WriteFile(w.t, filepath.Join(w.work, name), text)
}

// read returns "" for a file that is not there.
func (w *workshop) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.work, name))
	return string(data)
}

func (w *workshop) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

func (w *workshop) run(program string, args ...string) string {
	w.t.Helper()
	var stderr bytes.Buffer
	cmd := w.command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// stands checks the run's status, the steps that members were called for, and what git sees in the project.
func (w *workshop) stands(status, calls, changes string) {
	w.t.Helper()
	got := [3]string{
		gjson.Get(w.run(w.team, "status", "--json"), "status").Str,
		strings.Join(captures(`(?m)^(\S+)`, w.read("calls")), " "),
		strings.TrimSpace(w.run("git", "status", "--porcelain")),
	}
	if want := [3]string{status, calls, changes}; got != want {
		w.t.Errorf("status, calls and changes are\n%q, want\n%q", got, want)
	}
}

// screen is the terminal of one team command.
type screen struct {
	t      testing.TB
	cmd    *exec.Cmd
	tty    *os.File
	output <-chan string
	unread string
}

func (w *workshop) onTerminal(args ...string) *screen {
	w.t.Helper()
	// The kernel signals Ctrl-C first and flushes the terminal second, which on a busy machine would take the answer too.
	cmd, output := w.command("sh", append([]string{"-c", `stty noflsh && exec "$@"`, "sh", w.team}, args...)...), make(chan string)
	tty, err := pty.Start(cmd)
	if err != nil {
		w.t.Fatal(err)
	}
	go func() {
		defer close(output)
		for buffer := make([]byte, 4096); ; {
			n, err := tty.Read(buffer)
			if err != nil { // the command has ended
				return
			}
			output <- string(buffer[:n])
		}
	}()
	w.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it has ended already, unless the test failed
		for range output {
		}
		_ = cmd.Wait()
		_ = tty.Close()
	})
	return &screen{t: w.t, cmd: cmd, tty: tty, output: output}
}

// more waits for output, and is false at its end. The deadline only keeps a broken test from hanging.
func (s *screen) more() bool {
	s.t.Helper()
	select {
	case text, open := <-s.output:
		s.unread += text
		return open
	case <-time.After(time.Minute):
		s.t.Fatalf("the terminal stands still at:\n%s", s.unread)
		return false
	}
}

// answer types keys once the prompt is there, and returns what was shown before it.
func (s *screen) answer(prompt, keys string) (shown string) {
	s.t.Helper()
	for !strings.Contains(s.unread, prompt) {
		if !s.more() {
			s.t.Fatalf("it ended without asking %q:\n%s", prompt, s.unread)
		}
	}
	shown, s.unread, _ = strings.Cut(s.unread, prompt)
	if _, err := s.tty.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
	return shown
}

// exits returns the last that was shown.
func (s *screen) exits(code int) string {
	s.t.Helper()
	for s.more() {
	}
	if err := s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("%s: %v, want exit code %d\n%s", s.cmd, err, code, s.unread)
	}
	return s.unread
}

const (
	approvalPrompt = "or [c]ancel? "
	audited        = "plan-1 audit-1"
	madeA          = " execute-a-1 verify-a-1 review-1"
)

func TestApproveOnATerminal(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	s := w.onTerminal("run", "--approve", "task")
	mentions(t, s.answer(approvalPrompt, "\n"), "GOAL-a", "CRITERION-a", "test -f a.txt")
	s.answer(approvalPrompt, "perhaps\n")
	s.answer(approvalPrompt, "")
	w.stands("waiting", audited, "")
	s.answer("", "a\n")
	s.exits(0)
	w.stands("done", audited+madeA, "?? a.txt")
}

func TestEditThePlanOnATerminal(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	// Like a real editor, it takes keys from the terminal, and $EDITOR holds an argument too.
	editor := w.write("editor", "#!/bin/sh\n"+`printf 'editing: '; read -r name; cp "$2" "$WORK/before-$name"; cp "$WORK/$name" "$2"`)
	w.env = append(w.env, "EDITOR="+editor+" --wait")
	bad := strings.Replace(planToMake("b"), `"id"`, `"depends_on": ["nowhere"], "id"`, 1)
	w.write("bad", bad)
	w.write("good", planToMake("b"))

	s := w.onTerminal("run", "--approve", "task")
	s.answer(approvalPrompt, "e\n")
	s.answer("editing: ", "bad\n")
	mentions(t, s.answer(approvalPrompt, "e\n"), "not a valid plan", "nowhere")
	w.stands("waiting", audited, "")
	s.answer("editing: ", "good\n")
	s.exits(0)

	w.stands("done", audited+" execute-b-1 verify-b-1 review-1", "?? b.txt")
	mentions(t, w.read("before-bad"), "GOAL-a")
	if got := w.read("before-good"); got != bad {
		t.Errorf("the refused edit was not there to mend; the editor opened:\n%s", got)
	}
}

func TestSendThePlanBackOnATerminal(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	s := w.onTerminal("run", "--approve", "task")
	s.answer(approvalPrompt, "s\n")
	w.write("plan.json", planToMake("b"))
	s.answer("note: ", "call it b\n")
	mentions(t, s.answer(approvalPrompt, "a\n"), "CRITERION-b")
	s.exits(0)
	w.stands("done", audited+" plan-2 audit-2 execute-b-1 verify-b-1 review-1", "?? b.txt")
	mentions(t, w.read("briefs/plan-2"), "call it b")
}

func TestLeaveTheApprovalOnATerminal(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, first, prompt, keys string
		code                      int
		reason                    string
	}{
		{"cancel", "", "", "c\n", 3, "you cancelled"},
		{"Ctrl-D", "", "", "\x04", 3, "you cancelled"},
		{"Ctrl-C", "", "", "\x03", 130, "interrupted"},
		{"Ctrl-C in a note", "s\n", "note: ", "half a thou\x03", 130, "interrupted"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			w := newWorkshop(t)
			s := w.onTerminal("run", "--approve", "task")
			s.answer(approvalPrompt, tt.first)
			s.answer(tt.prompt, tt.keys)
			mentions(t, s.exits(tt.code), tt.reason, "team resume")
			w.stands("stopped", audited, "")

			s = w.onTerminal("resume")
			mentions(t, s.answer(approvalPrompt, "a\n"), "CRITERION-a")
			s.exits(0)
			w.stands("done", audited+madeA, "?? a.txt")
		})
	}
}
