package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

const (
	frameStart, frameEnd = "\x1b[?7l\r\n", "\x1b[?7h"
	erase                = "\r\x1b[J"
	holdWork             = "await go; echo a >a.txt; echo done"
)

func (s *screen) resize(columns, rows uint16) *screen {
	s.t.Helper()
	if err := pty.Setsize(s.tty, &pty.Winsize{Cols: columns, Rows: rows}); err != nil {
		s.t.Fatal(err)
	}
	return s
}

// frame waits for a panel that has the text, and returns it.
func (s *screen) frame(text string) string {
	s.t.Helper()
	for {
		s.answer(frameStart, "")
		if frame := s.answer(frameEnd, ""); strings.Contains(frame, text) {
			return frame
		}
	}
}

func TestThePanelFollowsARunAndItsTerminal(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	w.env = append(w.env, "TERM=xterm")
	w.write("script/execute", holdWork)
	gate := `until [ -e "$WORK/green" ]; do sleep 0.02; done # ` + strings.Repeat("and so on ", 9)
	w.write("plan.json", strings.Replace(planToMake("a"), "test -f a.txt", strings.ReplaceAll(gate, `"`, `\"`), 1))
	s := w.onTerminal("run", "--budget", "5", "task").resize(80, 24)
	mentions(t, s.frame("execute"), "a  execute  mid  try 1  0:0", "cost unknown of $5.00")
	w.write("go", "")
	mentions(t, s.frame("gate"), "\x1b[2muntil [ -e", "…")

	s.resize(30, 2)
	for frame := s.frame(""); strings.Contains(frame, "\n") || len([]rune(frame)) >= 30; {
		frame = s.frame("")
	}
	w.write("green", "")
	shown := s.exits(0)
	if last := shown[max(0, strings.LastIndex(shown, erase)):]; strings.Contains(last, frameStart) || !strings.Contains(last, "applied to your files, uncommitted") {
		t.Errorf("the panel must be gone before the result: %q", last)
	}
	if told := w.run(w.team, "next", "--since", "0", "--json") + w.run(w.team, "report", "--json"); strings.Contains(told, "activity") {
		t.Errorf("activity is for live views alone:\n%s", told)
	}
}

func TestThePanelLeavesThePromptAndTheEditorAlone(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	// The pause gives a panel that was wrongly ticking the time to show itself.
	w.env = append(w.env, "TERM=xterm", "EDITOR="+w.write("editor", "#!/bin/sh\nsleep 1.5; printf 'editing: '; read -r _\n"))
	w.write("script/audit", "await planned; echo 'VERDICT: approve'")
	w.write("script/execute", holdWork)
	s := w.onTerminal("run", "--approve", "task").resize(80, 24)
	s.frame("audit")
	w.write("planned", "")
	before := s.answer(approvalPrompt, "e\n")
	if since := before[strings.LastIndex(before, erase)+len(erase):] + s.answer("editing: ", "\n"); strings.Contains(since, "\x1b") {
		t.Errorf("the panel was drawn while the user had the terminal: %q", since)
	}
	s.frame("execute")
	w.write("go", "")
	s.exits(0)
}

func TestWatch(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	w.env = append(w.env, "TERM=xterm", "NO_COLOR=1")
	w.write("plan.json", `{"subtasks": [{"id": "a", "goal": "g", "acceptance": ["x"]}, {"id": "b", "goal": "g", "acceptance": ["x"], "depends_on": ["a"]}]}`)
	w.write("script/execute-a", holdWork)
	w.run(w.team, "run", "--detach", "task")

	s := w.onTerminal("watch").resize(80, 24)
	if frame := s.frame("execute"); strings.Contains(frame, "\x1b") || !strings.Contains(frame, "waits for a") {
		t.Errorf("under NO_COLOR the panel is %q", frame)
	}
	s.answer("", "\x03")
	mentions(t, s.exits(130), "goes on", "team stop")
	if status := gjson.Get(w.run(w.team, "status", "--json"), "status").Str; status != "running" {
		t.Fatalf("after Ctrl-C in watch the run is %s", status)
	}

	s = w.onTerminal("watch").resize(80, 24)
	s.frame("execute")
	w.run(w.team, "stop")
	mentions(t, s.exits(int(w.lastExit())), "stopped", "team resume")

	w.run(w.team, "resume", "--detach")
	piped := w.run("sh", "-c", `"$0" watch 2>&1 & : >"$WORK/go"; wait $!`, w.team)
	if mentions(t, piped, "[plan] audit by critic: approve", "[b] verified", ": done"); strings.ContainsAny(piped, "\x1b\r") {
		t.Errorf("a pipe got %q", piped)
	}
}

// lastExit is the code with which the only run's engine last ended.
func (w *workshop) lastExit() int64 {
	id := gjson.Get(w.run(w.team, "status", "--json"), "run").Str
	exits := gjson.Get(w.read(filepath.Join("home", "runs", id, "journal.jsonl")), `..#(type=="ended")#.outcome.exit`).Array()
	if len(exits) == 0 {
		w.t.Fatal("the run has not ended with a code")
	}
	return exits[len(exits)-1].Int()
}

func TestThePanelShowsAMembersTool(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	claude := testkit.Script(t, `[ "$1" = auth ] && { echo '{"loggedIn": true}'; exit; }
[ "$1" = --version ] && exit
echo '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{"file_path":"日本語.go"}}]}}'
exec sleep 60`)
	w.env = append(w.env, "TERM=xterm", "CLAUDE_ASK_BIN="+claude)
	w.run(w.team, "roster", "add", "sonnet", "--method", "claude-ask", "--model", "sonnet")
	w.run(w.team, "roster", "assign", "orchestrator", "sonnet")
	s := w.onTerminal("run", "task").resize(80, 24)
	mentions(t, s.frame("Read 日本語.go"), "plan  plan  sonnet")
	s.answer("", "\x03")
	s.exits(130)
}
