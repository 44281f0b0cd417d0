// Package grok is the backend for xAI's Grok CLI.
//
// A consult is offered only the tools that read, and rules deny the rest. The CLI offers every
// tool when it does not know one of the names, so its own list is checked before the reply counts.
package grok

import (
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// MaxChars is the longest prompt, in characters. Not far beyond it, the CLI has the model summarise the prompt to make it fit.
const MaxChars = 640 << 10

var (
	readTools = []string{"read_file", "grep", "list_dir"}
	webTools  = []string{"web_search", "web_fetch"}
)

// New returns the backend. It runs the program that GROK_ASK_BIN names, else grok.
func New() backend.CLI {
	return backend.CLI{
		Program:     "grok",
		BinVar:      "GROK_ASK_BIN",
		Install:     "install the Grok CLI with: npm install -g @xai-official/grok",
		Chars:       MaxChars,
		Keeps:       State,
		Needs:       Access,
		Renews:      Renewal,
		OwnersHosts: ownersHosts,
		Launch:      launch,
		Reaches:     Service,
		Notes:       notes,
		Login:       login,
	}
}

func launch(req backend.Request) backend.Launch {
	instructions := instructionsOf(req)
	if instructions.Altered != "" && req.Mode == backend.Consult {
		return backend.Launch{Err: backend.CannotJudge("grok", instructions.Altered)}
	}
	req = req.WithInstructions(instructions.Missing)
	r := &reader{home: homeOf(req.Env), session: req.Session}
	l := backend.Launch{
		// Without --verbatim the middle of a long prompt is cut out.
		Args: []string{"--verbatim", "--prompt-file", "/dev/stdin", "--output-format", "streaming-messages-json"},
		Env: []string{
			"GROK_TURN_SUMMARY=0",         // or each turn sends the conversation once more, uncounted
			"GROK_TURN_TRANSIENT_RETRY=0", // or a server error is tried again without end
			"GROK_DISABLE_AUTOUPDATER=1",
		},
		Stdin:  plainText(req),
		Reader: r,
	}
	if proc.Getenv(req.Env, "GROK_MAX_RETRIES") == "" {
		l.Env = append(l.Env, "GROK_MAX_RETRIES=3")
	}
	if req.Confined() {
		l.Env = append(l.Env, noSandbox)
	}
	l.Args = append(l.Args, shieldTools(req)...)
	if req.Web {
		l.Env = append(l.Env, "GROK_WEB_FETCH=1")
	} else {
		l.Args = append(l.Args, "--disable-web-search")
	}
	if req.Model != "" {
		l.Args = append(l.Args, "--model="+req.Model)
	}
	if req.Effort != "" {
		l.Args = append(l.Args, "--reasoning-effort="+req.Effort)
	}
	if req.Mode == backend.Consult {
		r.allowed = restrict(&l, req)
	} else {
		l.Args = append(l.Args, "--always-approve", "--no-plan", "--disallowed-tools", "ask_user_question") // nobody is there to answer
		l.Scratch = func(dir string) (args, env []string, err error) {
			env, err = PlainShell(dir, req)
			return nil, env, err
		}
	}

	switch {
	case req.Session == "":
		// The CLI's first event waits for the model's, so a call that timed out would never learn an id of the CLI's.
		r.session = backend.NewUUID()
		l.Session, l.Args = r.session, append(l.Args, "--session-id="+r.session)
	case r.home.conversation(req.Session) == "":
		// The CLI would ask xAI's servers for it.
		l.Err = backend.Errorf(backend.NoSession, "grok no longer has the conversation")
	default:
		l.Args = append(l.Args, "--resume="+req.Session)
	}
	return l
}

// restrict makes the launch a consult, and returns the tools that it may be offered.
func restrict(l *backend.Launch, req backend.Request) []string {
	tools := readTools
	// The mode is named because the user's configuration may approve everything.
	l.Args = append(l.Args, "--permission-mode", "default", "--disallowed-tools", "search_tool,use_tool,Agent",
		"--deny", "Edit", "--deny", "Write", "--deny", "Bash", "--deny", "MCPTool")
	if req.Web {
		tools = slices.Concat(readTools, webTools)
		l.Args = append(l.Args, "--allow", "WebFetch", "--allow", "WebSearch")
	}
	l.Args = append(l.Args, "--tools", strings.Join(tools, ","))
	l.Env = append(l.Env,
		"GROK_FOLDER_TRUST=1",       // switched off, it has every folder trusted
		"GROK_ENVRC_TIMEOUT_SECS=0", // or a trusted folder's .envrc is run
		"GROK_CLAUDE_HOOKS_ENABLED=0", "GROK_CURSOR_HOOKS_ENABLED=0", "GROK_CLAUDE_MCPS_ENABLED=0", "GROK_CURSOR_MCPS_ENABLED=0",
	)
	l.Err = checkTrust(req)
	return tools
}

// plainText returns the prompt in a form that the CLI passes on without acting on it.
func plainText(req backend.Request) string {
	text := backend.Unmention(req.Prompt, `@\`, func(path string) bool {
		info := req.Stat(path)
		return info != nil && !info.IsDir()
	})
	if strings.HasPrefix(strings.TrimSpace(text), "/") {
		return "Message:\n" + text // or it would be run as a command
	}
	return text
}
