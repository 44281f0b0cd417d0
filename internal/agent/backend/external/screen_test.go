package external_test

import (
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/external"
	"agent-team/internal/testkit"
)

func onTerminal(script string) external.Command {
	return external.Command{Consult: []string{"sh", "-c", script}, Terminal: true}
}

func TestTerminalGivesCleanText(t *testing.T) {
	tests := []struct{ name, printed, want string }{
		{"colour and line ends", `\033[1;32mone\033[0m\r\n\n\ttwo\n`, "one\n\n\ttwo"},
		{"a spinner that is overwritten", `| thinking\r/ thinking\rok\n`, "ok"},
		{"a spinner that is erased", `\033[?25l⠋ thinking\033[2K\033[1G\033[?25h\nok`, "ok"},
		{"a spinner that is blanked", `thinking\r        \r\nok`, "ok"},
		{"a spinner that backs up", `ok|\b/\b-\b\n`, "ok"},
		{"several lines redrawn", `one\nstep 1\nstep 2\n\033[2A\033[Jtwo\n`, "one\ntwo"},
		{"a saved cursor", `ok\0337 working\0338\033[K`, "ok"},
		{"a cleared screen", `banner\nmore\033[2J\033[Hok`, "ok"},
		{"a title and a link", `\033]0;title\007\033]8;;file:///a\033\\ok\033]8;;\033\\\033(B`, "ok"},
		{"a move for a space", `a\033[2Cb`, "a  b"},
		{"a sequence that never ends", `ok\033[1`, "ok"},
		{"the -j object", `wait\r\033[K{"result":"ok","session_id":"s","is_error":false}\n`, "ok"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			reply, err := onTerminal("printf '"+tt.printed+"'").Ask(t.Context(), newCall(t, "never echoed"))
			if err != nil || reply.Text != tt.want {
				t.Errorf("got %q, %v; want %q", reply.Text, err, tt.want)
			}
		})
	}
}

func TestTerminalTakesAPromptWhole(t *testing.T) {
	prompt := strings.Repeat("long line ", 2000) + "\n\x03\x04\x15\x7f\r\nend"
	call := newCall(t, prompt)
	testkit.WriteFile(t, filepath.Join(call.Dir, "want"), prompt)
	script := `test -t 0 && test -t 1 && test -t 2 && cat >got && cmp got want && echo noise >&2 && echo same >/dev/tty`
	if reply, err := onTerminal(script).Ask(t.Context(), call); err != nil || reply.Text != "same" {
		t.Errorf("got %q, %v", reply.Text, err)
	}
}

func TestTerminalIsSupervised(t *testing.T) {
	// The prompt is more than a terminal holds, and is never read.
	call := newCall(t, strings.Repeat("unread\n", 4000))
	_, err := onTerminal(`trap '' HUP; sleep 300 & echo $! >pids; printf '\033[31mno quota\033[0m\n' >&2; exit 75`).Ask(t.Context(), call)
	if backend.ClassOf(err) != backend.Limited || !strings.HasSuffix(err.Error(), ": no quota") {
		t.Errorf("got %q", err)
	}
	testkit.Gone(t, testkit.PIDs(t, filepath.Join(call.Dir, "pids"), 1))
}
