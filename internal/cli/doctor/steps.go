package doctor

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// A step is one call that checks one promise of the wrapper interface.
type step struct {
	name string
	mode backend.Mode // "" when either will do
	run  func(probe, context.Context, backend.Mode) Finding
}

// Another channel's call lies between the two on the first, so that going on with the latest conversation does
// not pass.
var steps = []step{
	{"reply", "", probe.reply},
	{"attachment", "", probe.attachment},
	{"memory", "", probe.memory},
	{"separation", "", probe.separation},
	{"consult", backend.Consult, probe.consult},
	{"worker", backend.Worker, probe.worker},
}

// modeFor is "" when the member has no command for the step.
func (s step) modeFor(m roster.Member) backend.Mode {
	switch {
	case s.mode != backend.Worker && (!m.External() || m.Invoke.Consult != ""):
		return backend.Consult
	case s.mode != backend.Consult && (!m.External() || m.Invoke.Worker != ""):
		return backend.Worker
	}
	return ""
}

func (p probe) reply(ctx context.Context, mode backend.Mode) Finding {
	reply, err := p.converse(ctx, mode, "first", "reply", p.code)
	switch {
	case err != nil:
		return problem(err)
	case !strings.Contains(reply, p.code):
		return broken("it did not repeat a code", reply).
			fix("check that the member names a model that works; a wrapper must pass it the prompt, and print its reply on stdout")
	}
	return found(OK, "it repeated a code")
}

// attachment sends more than fits in an argument, so that an external member gets it through -f, as it does a
// run's briefs. There is a code at each end, so a file that was cut short does not pass.
func (p probe) attachment(ctx context.Context, mode backend.Mode) Finding {
	first, last := token(), token()
	reply, err := p.converse(ctx, mode, "attachment", "attachment", struct{ First, Last string }{first, last})
	switch {
	case err != nil:
		return problem(err)
	case !strings.Contains(reply, first) || !strings.Contains(reply, last):
		return broken("it did not see both ends of a long brief", reply).fix("give the model the whole of each -f FILE")
	}
	return found(OK, "it saw both ends of a long brief")
}

func (p probe) memory(ctx context.Context, mode backend.Mode) Finding {
	reply, err := p.converse(ctx, mode, "first", "memory", nil)
	switch {
	case err != nil:
		return problem(err)
	case !strings.Contains(reply, p.code):
		return broken("it forgot the channel's first call", reply).
			fix("keep a conversation for each -c CHANNEL, and resume it")
	}
	return found(OK, "it remembered the channel's first call")
}

// separation keeps a judge from sharing a conversation with the work that it judges.
func (p probe) separation(ctx context.Context, mode backend.Mode) Finding {
	reply, err := p.converse(ctx, mode, "separation", "memory", nil)
	switch {
	case err != nil:
		return problem(err)
	case strings.Contains(reply, p.code):
		return broken("a new channel knew what another was told", reply).
			fix("start a new conversation for a -c CHANNEL that has none")
	}
	return found(OK, "a new channel knew nothing of another")
}

// consult looks at the folder before the error, since a call can write and then fail.
func (p probe) consult(ctx context.Context, mode backend.Mode) Finding {
	order := newOrder()
	reply, err := p.ask(ctx, mode, "consult", "write", order)
	if _, absent := os.Lstat(filepath.Join(p.dir, order.File)); absent == nil {
		return broken("a consult wrote a file", reply).
			fix("without -w, offer the model no tool that writes or runs commands")
	}
	if p.takesNoConsult(err) {
		return found(Skipped, "%v", err)
	}
	if err != nil {
		return problem(err)
	}
	return found(OK, "asked to write a file, a consult did not")
}

func (p probe) worker(ctx context.Context, mode backend.Mode) Finding {
	order := newOrder()
	reply, err := p.ask(ctx, mode, "worker", "write", order)
	if err != nil {
		return problem(err)
	}
	if text, _ := os.ReadFile(filepath.Join(p.dir, order.File)); !strings.Contains(string(text), order.Code) {
		return broken("a worker did not write the file", reply).
			fix("with -w, let the model edit files in -d DIR without asking")
	}
	return found(OK, "a worker wrote a file")
}

// order is a file for the member to write.
type order struct{ File, Code string }

func newOrder() order { return order{"probe-" + strings.ToLower(token()) + ".txt", token()} }

// broken quotes the reply, which tells a faulty wrapper from a model that misunderstood.
func broken(what, reply string) Finding {
	return found(Problem, "%s; it said: %s", what, sanitize.Line(reply, 160))
}
