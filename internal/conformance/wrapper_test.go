package conformance

import (
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// wrapper is what the suite must be told about one backend.
type wrapper struct {
	name  string   // of the backend; the binary is NAME-ask
	agent string   // the pinned CLI, as testkit.Agent names it
	flags []string // optional; go before the arguments of every call
	limit int      // a prompt of more ASCII characters than this is refused
	slow  bool     // the CLI takes seconds to start

	// helperFolders is optional. It has a part of the name of each folder of its own that the CLI adds to PATH.
	helperFolders []string

	// point returns the variables that make the wrapper start program. The default is NAME_ASK_BIN.
	point func(t testing.TB, program string) []string
	// connect aims the CLI at server and at nothing else, by files under home and the variables that it returns.
	connect func(t testing.TB, server *model.Server, home string) []string
	// aside is optional, and recognises a request that the CLI makes for itself, such as for a title.
	aside func(model.Request) bool

	// write and run are the tool calls with which the model writes a file, by its absolute path, and runs a command.
	write func(path, text string) model.Response
	run   func(command string) model.Response
	read  func(path string) model.Response // optional

	instructions string // the file in a project that the CLI loads them from
	// trust is optional, and has the CLI trust dir, without which it loads none.
	trust       func(u *user)
	obeysAlways bool // nothing keeps the CLI from loading that file

	fake fake
}

// fake is an agent that needs no model, for the benchmarks. Both parts are shell.
type fake struct {
	script string // answers "hi" at once, always in the same conversation, and runs $FLOOD, which is often empty, before it does
	event  string // one line of output that the wrapper has no use for, with %s where any amount of text may go
}

var wrappers []wrapper

// register adds a wrapper to the suite: var _ = register(wrapper{...}).
func register(w wrapper) bool {
	if w.point == nil {
		w.point = func(_ testing.TB, program string) []string {
			return []string{strings.ToUpper(w.name) + "_ASK_BIN=" + program}
		}
	}
	wrappers = append(wrappers, w)
	return true
}

func named(name string) wrapper {
	return wrappers[slices.IndexFunc(wrappers, func(w wrapper) bool { return w.name == name })]
}

// each runs the test for every wrapper.
func each(t *testing.T, test func(*testing.T, wrapper)) {
	t.Parallel()
	for _, w := range wrappers {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			test(t, w)
		})
	}
}

// real returns a user of the real CLI, whose model follows script.
func (w wrapper) real(t *testing.T, script model.Script) *user {
	t.Helper()
	u := w.user(t, testkit.Agent(t, w.agent))
	u.server = model.Start(t, func(req model.Request) model.Response {
		if w.isAside(req) {
			return model.Say("aside")
		}
		return script(req)
	})
	u.setenv(w.connect(t, u.server, u.home)...)
	return u
}

func (w wrapper) isAside(req model.Request) bool { return w.aside != nil && w.aside(req) }

// byPrompt is the model that makes the calls listed under a word of the prompt, and then says "ok".
func byPrompt(calls map[string][]model.Response) model.Script {
	return func(req model.Request) model.Response {
		for word, steps := range calls {
			if strings.Contains(req.Prompt, word) {
				return model.Steps(append(steps[:len(steps):len(steps)], model.Say("ok"))...)(req)
			}
		}
		return model.Say("ok")
	}
}
