// Package gemini is the backend for the Gemini CLI.
//
// None of the CLI's approval modes is read-only: from each, the model can reach one that writes.
// A consult therefore runs under a policy that denies every tool but those that read. The CLI
// goes on without a policy that it cannot load, so the call is ended at any sign of that.
package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// MaxChars is the longest prompt, in characters. One that overflows the model's window is dropped, and reported as a success.
const MaxChars = 2 << 20

var (
	readTools = []string{"read_file", "read_many_files", "list_directory", "glob", "grep_search"}
	webTools  = []string{"google_web_search", "web_fetch"}
)

// New returns the backend. It runs the program that GEMINI_ASK_BIN names, else gemini.
func New() backend.CLI {
	return backend.CLI{
		Program:     "gemini",
		BinVar:      "GEMINI_ASK_BIN",
		Install:     "install the Gemini CLI with: npm install -g @google/gemini-cli",
		Chars:       MaxChars,
		Keeps:       state,
		Needs:       access,
		OwnersHosts: ownersHosts,
		Launch:      launch,
		Reaches:     service,
		Notes:       notes,
		Login:       login,
	}
}

func launch(req backend.Request) backend.Launch {
	instructions := instructionsOf(req)
	if instructions.Altered != "" && req.Mode == backend.Consult {
		return backend.Launch{Err: backend.CannotJudge("gemini", instructions.Altered)}
	}
	req = req.WithInstructions(instructions.Missing)
	owners := ownersVariables(req.Env)
	req.Env = proc.Setenv(req.Env, owners...)
	r := &reader{resumed: req.Session != "", finishes: finishLog{home: homeOf(req.Env)}}
	l := backend.Launch{
		Args: []string{"--skip-trust", "--output-format", "stream-json"},
		Env: []string{
			// The CLI reads settings before flags, so it skips the project's even where the user saved trust.
			"GEMINI_CLI_TRUST_WORKSPACE=false",
			"GEMINI_CLI_NO_RELAUNCH=true", // or it starts a second copy of itself
		},
		Stdin:    plainText(req),
		Reader:   r,
		GiveUp:   r.giveUp,
		Classify: r.classify,
	}
	l.Env = append(l.Env, owners...)
	if req.Confined() {
		l.Env = append(l.Env, sandboxVariable+"=false")
	}
	if req.Mode == backend.Consult {
		r.allowed = readTools
		if req.Web {
			r.allowed = slices.Concat(readTools, webTools)
		}
		l.Args = append(l.Args, "--approval-mode", "default", "--allowed-mcp-server-names", "none")
		l.Env = append(l.Env, maskDotenv(req)...)
	} else {
		l.Args = append(l.Args, "--approval-mode", "yolo")
		shell, err := shieldShell(req)
		if err != nil {
			return backend.Launch{Err: backend.Errorf(backend.Failed, "prepare the shell of gemini: %v", err)}
		}
		l.Env = append(l.Env, shell...)
	}
	// The CLI names a new conversation itself: an id of ours could be neither used again nor resumed after a failed first call.
	if req.Session != "" {
		l.Args = append(l.Args, "--resume="+req.Session)
	}
	if req.Model != "" {
		l.Args = append(l.Args, "--model="+req.Model)
	}
	l.Scratch = func(dir string) (args, env []string, err error) {
		args, err = writePolicy(dir, req, r.allowed)
		// After an API error the CLI leaves the prompt in a temporary file that anyone may read.
		env = append(r.finishes.keepIn(dir, req.Env), "TMPDIR="+dir)
		if err != nil || !req.Confined() {
			return args, env, err
		}
		home, err := standIn(dir, req.Env)
		return args, append(env, home), err
	}
	return l
}

// writePolicy puts the call's policy in dir, and returns the flags that load it.
func writePolicy(dir string, req backend.Request, allowed []string) ([]string, error) {
	path := filepath.Join(dir, "policy.toml") // a file with another ending is ignored
	if strings.Contains(path, ",") {
		return nil, fmt.Errorf("it would read %q as a list of paths; set TMPDIR to a folder without a comma", path)
	}
	rule := func(decision string, priority int, tools ...string) string {
		return fmt.Sprintf("[[rule]]\ntoolName = [\"%s\"]\ndecision = %q\npriority = %d\n", strings.Join(tools, `", "`), decision, priority)
	}
	switch {
	case req.Mode == backend.Consult:
		// Either flag is enough, but a system-wide policy switches the first off.
		text := rule("deny", 900, "*") + rule("allow", 950, allowed...)
		return []string{"--admin-policy", path, "--policy", path}, os.WriteFile(path, []byte(text), 0o600)
	case req.Web:
		return nil, nil
	default:
		// Not --policy, which would take the place of the user's own rules.
		return []string{"--admin-policy", path}, os.WriteFile(path, []byte(rule("deny", 900, webTools...)), 0o600)
	}
}
