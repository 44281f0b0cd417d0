package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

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

// cutOnce is the model whose first response is cut after head. Shown that piece it goes on, and otherwise starts again.
func cutOnce(cut model.Cut, head, tail string) model.Script {
	var asked atomic.Bool
	return func(req model.Request) model.Response {
		switch {
		case !asked.Swap(true):
			return model.Response{Text: head, Cut: cut}
		case strings.Contains(req.Body, head):
			return model.Say(tail)
		}
		return model.Say(head + tail)
	}
}

func TestCutReplyIsWholeOrFails(t *testing.T) {
	t.Parallel()
	const head, tail = "FINDING-1 FINDING-2 FIN", "DING-3"
	tests := []struct {
		name, wrapper string
		cut           model.Cut
		class, want   string
	}{
		{"at the limit", "claude", model.AtLimit, "", head + tail},
		{"dropped", "claude", model.Dropped, "", head + tail},
		{"at the limit", "codex", model.AtLimit, "failed", "max_output_tokens"},
		{"dropped", "codex", model.Dropped, "", head + "\n\n" + tail},
		{"at the limit", "grok", model.AtLimit, "failed", "max_tokens"},
		{"dropped", "grok", model.Dropped, "", head + tail},
		{"at the limit", "acp", model.AtLimit, "failed", "before its reply was complete: length"},
		{"at the limit", "gemini", model.AtLimit, "failed", "before its reply was complete: length"},
		{"dropped", "gemini", model.Dropped, "transient", "the connection broke"},
	}
	for _, tt := range tests {
		t.Run(tt.wrapper+" "+tt.name, func(t *testing.T) {
			t.Parallel()
			got := named(tt.wrapper).real(t, cutOnce(tt.cut, head, tail)).run("-j", "review")
			object := gjson.Parse(got.stdout)
			if object.Get("error_class").Str != tt.class || !strings.Contains(object.Get("result").Str, tt.want) {
				t.Errorf("got %+v, want %q (%s)", got, tt.want, tt.class)
			}
		})
	}
}

func builtin(name string) backend.Builtin {
	all := agent.Builtins()
	return all[slices.IndexFunc(all, func(b backend.Builtin) bool { return b.Name() == name })]
}
