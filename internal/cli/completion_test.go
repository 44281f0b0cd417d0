package cli

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/tidwall/gjson"

	"agent-team/internal/proc"
)

// TestCompletionInRealShells types a line, presses Tab, and has the shell run what it made of it.
func TestCompletionInRealShells(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	w.write("plan.json", planToMake("parser"))
	id := gjson.Get(w.run(w.team, "run", "--json", "task"), "run").Str
	w.env = append(w.env, "TERM=xterm", "PATH="+filepath.Dir(w.team)+":"+proc.Getenv(w.env, "PATH"))
	lines := map[string]string{
		"wat":               "watch",
		"roster ena":        "roster enable",
		"run --no-a":        "run --no-apply",
		"run -f READ":       "run -f README",
		"run --after ":      "run --after " + id,
		"status --json ":    "status --json " + id,
		"retry " + id + " ": "retry " + id + " parser",
	}
	for shell, start := range map[string][]string{
		"bash": {"--norc", `eval "$(team completion bash)"`},
		"zsh":  {"-f", `autoload -U compinit; compinit -u -D; bindkey -e; eval "$(team completion zsh)"`},
		"fish": {},
	} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skipf("%s is not installed", shell)
			}
			user := *w
			user.t, user.team = t, path
			if shell == "fish" { // it can be asked without a terminal
				for typed, want := range lines {
					got := strings.Fields(user.run(path, "-c", `team completion fish | source; complete -C "team $argv[1]"`, typed))
					if len(got) == 0 || !strings.HasSuffix(" "+want, " "+got[0]) {
						t.Errorf("for %q it offers %q", typed, got)
					}
				}
				return
			}
			s := user.onTerminal(start[0]).resize(200, 24)
			s.answer("", start[1]+`; show() { shift; echo "got=$*=end"; }; PS1=ready$((1+1))`+"\n")
			for typed, want := range lines {
				s.answer("ready2", "team "+typed+"\t\x01show \n")
				s.answer("got=", "")
				if got := s.answer("=end", ""); got != want {
					t.Errorf("%q became %q, want %q", typed, got, want)
				}
			}
		})
	}
}

func TestExamplesUseRealFlags(t *testing.T) {
	for name, cmd := range commands() {
		for example := range strings.Lines(cmd.Example) {
			_, call, _ := strings.Cut(strings.TrimSpace(example), "team "+name)
			call, _, _ = strings.Cut(strings.TrimSuffix(call, `)"`), "|")
			words, err := shlex.Split(call)
			if err == nil {
				err = cmd.ParseFlags(words)
			}
			if err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
	}
}

// The wrappers start for every call, and each import's init runs at each start.
func TestWrappersDoNotLinkCobra(t *testing.T) {
	list := exec.Command("go", "list", "-f", "{{.ImportPath}} {{.Deps}}", "agent-team/cmd/...")
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		program, deps, _ := strings.Cut(line, " ")
		if links := strings.Contains(deps, "spf13/cobra"); links != (program == "agent-team/cmd/team") {
			t.Errorf("%s links cobra: %t", program, links)
		}
	}
}
