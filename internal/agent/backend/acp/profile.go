package acp

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/grok"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/project/guidance"
)

// profile is what tests have shown of one agent, beyond the protocol.
type profile struct {
	maxPrompt int
	// plainShell is optional. It returns the variables that keep the agent's shell from reading startup files
	// and put it behind the shield, and may write what they name in dir.
	plainShell func(dir string, req backend.Request) ([]string, error)
	// connect is optional. It returns the request as it must be to reach its endpoint, or the service that the owner chose.
	connect func(backend.Request) (backend.Request, error)
	// readOnly is set only where a test shows that the real agent cannot write under it.
	readOnly func(backend.Request) (restraint, error)
	// consultArgs take away the tools that a consult would be refused, for an agent that ends its turn at a refusal.
	consultArgs []string
	// voice is for an agent that sends notices and errors as if the model had said them. It tells whose a chunk is.
	voice func(chunk string) voice
	// state is optional, and lists what the agent must write when it is confined.
	state func(env []string) []confine.Place
	// folder is optional, and is replaced with a stand-in when the agent is confined.
	folder *folder
	// withholdFlag is for an agent whose shell cannot be shielded. It names variables that its commands do not get.
	withholdFlag string
	// sources is what it loads from its directory, and cannot be kept from. Without it, that may be any agent's files.
	// It is not asked of an agent with readOnly, which sees to that itself.
	sources func(env []string) guidance.Sources
	// access is optional, and says what the agent must have of the owner's secrets.
	access func(backend.Request) backend.Access
	// service is optional, and says what the agent must reach under a list of hosts.
	service func(backend.Request) backend.Service
	// renewal is for an agent that cannot renew its login while it is confined.
	renewal func(req backend.Request, program string) backend.Renewal
	// explain is optional, and sharpens a failure by what the agent says in a way of its own.
	explain func(context.Context, incident, *backend.Error)
	// confirm is for an agent that ends a turn as usual when it was cut or has failed. It reads the agent's own
	// record of the conversation, and returns the failure that this shows, or nil.
	confirm func(context.Context, ending) *backend.Error
}

// restraint is what keeps one call from writing.
type restraint struct {
	env  []string // "KEY=value", over the request's
	mode string   // optional; no prompt is sent until the agent confirms that it is in this mode
}

// incident is a request that an agent answered with an error.
type incident struct {
	command proc.Command // what started the agent
	session string
	refusal *rpcError
}

// ending is a turn that the agent calls finished.
type ending struct {
	command proc.Command // what started the agent
	env     []string     // the request's, which names no stand-in for a folder
	began   time.Time
	reply   backend.Reply
	window  int64 // in tokens, or 0
}

// profileOf knows an agent by its command, since a restraint must be in place before it starts.
func profileOf(argv []string) profile {
	switch name := filepath.Base(argv[0]); {
	case name == "opencode" && len(argv) > 1 && argv[1] == "acp":
		return profile{
			maxPrompt:  backend.MaxPrompt,
			plainShell: openCodeShell,
			access:     openCodeAccess,
			connect:    connectOpenCode,
			readOnly:   openCodeReadOnly,
			state:      openCodeState,
			service:    openCodeService,
			explain:    explainOpenCode,
			confirm:    confirmOpenCode,
		}
	case name == "grok":
		// It drops the middle of a longer prompt. Its sandbox is no restraint here: a conversation can never leave it.
		return profile{
			maxPrompt: 90_000, plainShell: grok.PlainShell, explain: explainGrok,
			state: grok.State, access: grok.Access, renewal: grok.Renewal, service: grok.Service,
		}
	case name == "copilot":
		return profile{
			maxPrompt: backend.MaxPrompt, state: copilotFolder.state, folder: &copilotFolder,
			access: accessOf(name), withholdFlag: "--secret-env-vars",
			sources: func([]string) guidance.Sources { return guidance.OfCopilot },
			service: copilotService, consultArgs: copilotConsult, voice: copilotVoice, explain: explainStatus,
			confirm: confirmCopilot,
		}
	case name == "qwen":
		return profile{
			maxPrompt: backend.MaxPrompt, state: qwenFolder.state, folder: &qwenFolder,
			plainShell: shieldBash, sources: qwenSources,
			access: qwenAccess, consultArgs: qwenConsult, explain: explainStatus, confirm: confirmQwen,
		}
	case name == "kimi":
		return profile{
			maxPrompt: backend.MaxPrompt, state: kimiFolder.state, folder: &kimiFolder,
			access: accessOf(name), plainShell: shieldBash, confirm: confirmKimi,
			sources: func([]string) guidance.Sources { return guidance.OfKimi },
		}
	default:
		return profile{maxPrompt: backend.MaxPrompt}
	}
}

// restrain is the one place that decides whether an agent may be consulted, and how.
func restrain(name string, p profile, req backend.Request) (restraint, error) {
	if p.readOnly != nil {
		return p.readOnly(req)
	}
	if req.Confine.Enforced() {
		sources := guidance.OfAny()
		if p.sources != nil {
			sources = p.sources(req.Env)
		}
		if altered := req.Altered(sources); altered != "" {
			return restraint{}, backend.CannotJudge(name, altered)
		}
		return restraint{}, nil // whatever it tries, the system keeps it from the directory
	}
	return restraint{}, backend.Errorf(backend.Refused, "%s cannot be consulted: it has no tested read-only profile", name).
		WithHint("have the system restrain it with --confine, let it write with --work, or use an agent that has one: 'opencode acp'")
}

// prepare makes the files of plainShell and the stand-in for folder, lets req write the latter, and returns the
// variables that name them. The function that removes them is returned beside an error too.
func (p profile) prepare(req *backend.Request) (variables []string, remove func(), err error) {
	var dirs []string
	remove = func() {
		for _, dir := range dirs {
			_ = os.RemoveAll(dir)
		}
	}
	if p.folder != nil && req.Confined() {
		dir, err := p.folder.standIn(req.Env, req.Confine.Enforced())
		dirs = append(dirs, dir)
		if err != nil {
			return nil, remove, err
		}
		if req.Confine != nil {
			req.Confine = req.Confine.Allow(dir)
		}
		variables = append(variables, p.folder.variable+"="+dir)
	}
	if p.plainShell == nil {
		return variables, remove, nil
	}
	dir, err := os.MkdirTemp("", "team-")
	if err != nil {
		return nil, remove, err
	}
	dirs = append(dirs, dir)
	ofShell, err := p.plainShell(dir, *req)
	return append(variables, ofShell...), remove, err
}

func explainGrok(_ context.Context, in incident, failure *backend.Error) {
	const rateLimited = -32003
	switch {
	case in.refusal.code == rateLimited:
		failure.Throttle()
	case in.refusal.data.Get("error_kind").Str == "max_tokens_truncation":
		*failure = *backend.Unfinished("grok", "max_tokens")
	case strings.HasPrefix(in.refusal.data.Str, "Unauthorized (401)"):
		failure.Class, failure.Hint = backend.LoggedOut, "log in with: grok login"
	}
}
