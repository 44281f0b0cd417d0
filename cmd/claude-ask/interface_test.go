package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

const reply = "the \x1b[31mreply\n"

func (u user) write(name, text string) { testkit.WriteFile(u.t, filepath.Join(u.dir, name), text) }

func (u user) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(u.dir, name))
	return string(data)
}

func TestPrompts(t *testing.T) {
	attached := func(name, text string) string {
		return "\n\n<attachment name=\"" + name + "\">\n" + text + "\n</attachment>"
	}
	tests := []struct{ args, prompt, notice string }{
		{"two words -t 90", "two words", ""},
		{"--timeout 5m", "from stdin", ""},
		{"-", "from stdin", ""},
		{"-- -w --help", "-w --help", ""},
		{"-f - -f a,b hi", "hi" + attached("stdin", "from stdin") + attached("a,b", "here"), ""},
		{"-d sub -f a,b hi", "hi" + attached("a,b", "here"), ""},
		{"-d sub -f same hi", "hi" + attached("same", "same"), ""},
		{"-d sub -f both hi", "hi" + attached("both", "there"), "claude-ask: attached sub/both, not the both in the current directory\n"},
	}
	for _, tt := range tests {
		u := newUser(t, testkit.Script(t, instantAgent))
		for name, text := range map[string]string{"a,b": "here\n", "same": "same", "sub/same": "same", "both": "here", "sub/both": "there"} {
			u.write(name, text)
		}
		got := u.run("from stdin", strings.Fields(tt.args)...)
		if prompt := u.read("prompt") + u.read("sub/prompt"); got != (outcome{reply, tt.notice, 0}) || prompt != tt.prompt {
			t.Errorf("%s: %+v with prompt %q", tt.args, got, prompt)
		}
	}
}

func TestStdinIsLeftAloneWhenThereIsAPrompt(t *testing.T) {
	u := newUser(t, testkit.Script(t, instantAgent))
	cmd := u.command("hi")
	if _, err := cmd.StdinPipe(); err != nil { // open and silent: reading it would hang
		t.Fatal(err)
	}
	if got := u.finish(cmd); got.stdout != reply {
		t.Errorf("got %+v", got)
	}
}

func TestWrongCalls(t *testing.T) {
	u := newUser(t, testkit.Script(t, instantAgent))
	u.write("big.txt", strings.Repeat("x", 3_000_000))
	for args, want := range map[string]string{
		"":                         "the prompt is empty",
		"--nope hi":                "unknown flag: --nope",
		"-t soon hi":               "want seconds",
		"-t -1 hi":                 "want seconds",
		"-c ../x hi":               "not a channel name",
		"-d absent hi":             `"absent" is not a directory`,
		"-f absent hi":             "absent: no such file",
		"-f . hi":                  "is a directory",
		"-f -":                     "stdin cannot be both",
		"-f big.txt -f big.txt hi": `"big.txt" (3000000 bytes) takes the prompt to`,
		"--status review":          "take no prompt",
	} {
		got := u.run("", strings.Fields(args)...)
		if got.code != 2 || got.stdout != "" || !strings.HasPrefix(got.stderr, "claude-ask: error: ") || !strings.Contains(got.stderr, want) || u.read("args") != "" {
			t.Errorf("%s: %+v, want %q and no call", args, got, want)
		}
	}
}

func TestJSONAndExitCodes(t *testing.T) {
	failing := func(status string) string {
		return testkit.Script(t, `echo '{"type":"result","is_error":true,"result":"no","api_error_status":`+status+`}'; exit 1`)
	}
	tests := []struct {
		agent string
		code  int
		want  string
	}{
		{testkit.Script(t, instantAgent), 0, `[false,"s1",0.5]`},
		{failing("400"), 1, `[true,"failed","",null]`},
		{"/no/such/claude", 127, `[true,"not_installed","",null]`},
	}
	for _, tt := range tests {
		got := newUser(t, tt.agent).run("", "-j", "-t", "0", "hi")
		keys := gjson.Get(got.stdout, "[is_error,error_class,session_id,total_cost_usd]").Raw
		if got.code != tt.code || keys != tt.want || !gjson.Valid(got.stdout) || gjson.Get(got.stdout, "result").Str == "" {
			t.Errorf("got %+v, want exit %d and %s", got, tt.code, tt.want)
		}
	}
}

func TestLookingAtChannels(t *testing.T) {
	u := newUser(t, testkit.Script(t, instantAgent))
	u.run("", "-c", "review", "-m", "opus", "-w", "hi")
	for args, want := range map[string]string{
		"--status":              "no conversation yet",
		"--status -c review":    "session     s1\n",
		"--status -c review -j": `"sessionId":"s1"`,
		"--channels":            "worker  opus   " + u.dir,
		"--channels -j":         `[{"version":1,"channel":"review"`,
		"--version":             "claude-ask ",
		"--help":                "75 rate or usage limit",
	} {
		if got := u.run("", strings.Fields(args)...); got.code != 0 || !strings.Contains(got.stdout, want) {
			t.Errorf("%s: %+v, want %q", args, got, want)
		}
	}
	for _, name := range []string{"channels/review.json", "logs/review.jsonl"} {
		if info, err := os.Stat(filepath.Join(proc.Getenv(u.env, "HOME"), "agent-team", name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v", name, err)
		}
	}
}

func TestOnATerminal(t *testing.T) {
	screen, err := pty.Start(newUser(t, testkit.Script(t, instantAgent)).command("hi"))
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	shown, _ := io.ReadAll(screen) // ends in an error on Linux
	if text := string(shown); !strings.Contains(text, "s Read main.go") || !strings.HasSuffix(text, "\r\x1b[Kthe reply\r\n") {
		t.Errorf("the terminal got %q", text)
	}
}
