package compat

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

// stored is a private copy of testdata/format1, laid out as its user had it.
type stored struct {
	*testing.T
	root string
	env  []string
}

// fakeClaude notes its arguments, and goes on with the conversation that they name.
const fakeClaude = `#!/bin/sh
cat >/dev/null
echo "$@" >"$WORK/claude-arguments"
id=$(grep -oE '[0-9a-f-]{36}' "$WORK/claude-arguments")
printf '{"type":"result","subtype":"success","session_id":"%s","result":"Still a queue."}\n' "$id"
`

func format1(t *testing.T) stored {
	t.Parallel()
	s := stored{T: t, root: testkit.TempDir(t)}
	s.env = testkit.Env(t, "WORK="+s.root, "AGENT_TEAM_HOME="+s.path("home"), "XDG_STATE_HOME="+s.path("state"),
		"CLAUDE_ASK_BIN="+testkit.WriteFile(t, s.path("claude"), fakeClaude))
	s.check(os.Symlink(filepath.Join(testkit.Root(), "testdata", "member.sh"), s.path("member.sh")))

	repository := fmt.Sprintf("%x", sha256.Sum256([]byte(s.path("project/.git"))))[:32]
	here := strings.NewReplacer("@ROOT@", s.root, "@PROJECT@", repository)
	files := os.DirFS(filepath.Join(testkit.Root(), "testdata", "format1"))
	s.check(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		testkit.WriteFile(t, s.path(here.Replace(name)), here.Replace(string(data)))
		return err
	}))
	s.check(os.Mkdir(s.path("project"), 0o755))
	s.exits(0, "sh", "-ec", `git init -q -b main; git fast-import --quiet <../project.fast-export; git reset -q --hard; cp ../memory/* .team/memory`)
	return s
}

func (s stored) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s stored) path(name string) string { return filepath.Join(s.root, name) }

func (s stored) text(name string) string {
	s.Helper()
	data, err := os.ReadFile(s.path(name))
	s.check(err)
	return string(data)
}

// exits runs a program in the project.
func (s stored) exits(code int, program string, args ...string) (stdout, stderr string) {
	s.Helper()
	if program == "team" || program == "claude-ask" {
		program = testkit.Binary(s, program)
	}
	var complaints strings.Builder
	cmd := exec.CommandContext(s.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.path("project"), s.env, &complaints
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		s.Fatalf("%s: %v, want exit %d\n%s%s", cmd, err, code, out, &complaints)
	}
	return string(out), complaints.String()
}

// look runs a command that must have nothing to warn of.
func (s stored) look(program string, args ...string) string {
	s.Helper()
	stdout, stderr := s.exits(0, program, args...)
	if stderr != "" {
		s.Errorf("%s %v complains:\n%s", program, args, stderr)
	}
	return stdout
}

// runOf returns the id of the run whose task begins so.
func (s stored) runOf(task string) string {
	s.Helper()
	id := gjson.Get(s.look("team", "runs", "--json"), `#(task%"`+task+`*").run`).Str
	if id == "" {
		s.Fatalf("no run has the task %q", task)
	}
	return id
}

// facts are values as compact JSON, by their gjson path.
type facts map[string]string

func (s stored) states(document string, want facts) {
	s.Helper()
	for path, value := range want {
		if got := gjson.Get(document, path+"|@ugly").Raw; got != value {
			s.Errorf("%s is %s, want %s", path, got, value)
		}
	}
}

func (s stored) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
