package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// The reader stands still from the first tool use until the CLI has exited, as it may on a busy machine.
func TestReplyOutlivesTheAgent(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		if w.name == "acp" {
			t.Skip("an ACP agent runs until its reply has been read")
		}
		var lines []string // more than a pipe holds, and all different, since Gemini drops a reply that repeats itself
		for range 5000 {
			lines = append(lines, backend.NewUUID())
		}
		long := strings.Join(lines, "\n")
		u := w.real(t, model.Steps(w.run("true"), model.Say(long)))
		exited := filepath.Join(u.home, "exited")
		u.setenv(w.point(t, testkit.Script(t, testkit.Agent(t, w.agent)+` "$@" && : >`+exited))...)

		req := backend.Request{Prompt: "hi", Dir: u.dir, Mode: backend.Worker, Env: u.env}
		sawProgress := false
		req.OnActivity = func(string) {
			sawProgress = true
			testkit.WaitFor(t, "the exit", func() bool {
				_, err := os.Stat(exited)
				return err == nil
			})
		}
		reply, err := builtin(w.name).Ask(t.Context(), req)
		if err != nil || reply.Text != long || !sawProgress {
			t.Errorf("got %d of %d bytes, %v; progress: %t", len(reply.Text), len(long), err, sawProgress)
		}
	})
}

func builtin(name string) backend.Builtin {
	all := agent.Builtins()
	return all[slices.IndexFunc(all, func(b backend.Builtin) bool { return b.Name() == name })]
}
