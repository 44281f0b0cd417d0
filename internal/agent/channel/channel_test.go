package channel_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/home"
	"agent-team/internal/testkit"
)

// fixture is a home and a backend that records its requests and numbers its conversations.
type fixture struct {
	backend.Backend
	t        *testing.T
	home     home.Dir
	dir      string
	requests []backend.Request
	notices  string
	during   func(backend.Request) error // optional; runs once the conversation has an id
}

func setUp(t *testing.T) *fixture {
	return &fixture{t: t, home: home.Dir(t.TempDir()), dir: t.TempDir()}
}

func (f *fixture) Name() string { return "claude" }

func (f *fixture) Ask(_ context.Context, req backend.Request) (reply backend.Reply, err error) {
	f.requests = append(f.requests, req)
	if req.Session == "lost" {
		return backend.Reply{Session: req.Session}, backend.Errorf(backend.NoSession, "lost")
	}
	reply = backend.Reply{Text: "re: " + req.Prompt, Session: cmp.Or(req.Session, fmt.Sprint("s", len(f.requests))), Turns: 1, Usage: backend.Usage{USD: new(0.25)}}
	req.OnSession(reply.Session)
	if f.during != nil {
		err = f.during(req)
	}
	return reply, err
}

func (f *fixture) try(ctx context.Context, call channel.Call) error {
	call.Channel, call.Mode, call.Prompt = cmp.Or(call.Channel, "c"), cmp.Or(call.Mode, backend.Consult), cmp.Or(call.Prompt, "next")
	_, err := channel.Ask(ctx, f.home, f, call)
	return err
}

// ask makes a call that must succeed, and returns what the backend was last sent.
func (f *fixture) ask(call channel.Call) backend.Request {
	f.t.Helper()
	f.notices, call.Notice = "", func(text string) { f.notices += text }
	if err := f.try(f.t.Context(), call); err != nil {
		f.t.Fatal(err)
	}
	return f.requests[len(f.requests)-1]
}

func (f *fixture) state(text string) { testkit.WriteFile(f.t, f.home.Path("channels", "c.json"), text) }

func (f *fixture) read(elem ...string) string {
	data, _ := os.ReadFile(f.home.Path(elem...))
	return string(data)
}

func TestWhatAChannelRemembers(t *testing.T) {
	f, other := setUp(t), t.TempDir()
	t.Chdir(other)
	worker := backend.Request{Dir: f.dir, Model: "opus", Mode: backend.Worker}
	steps := []struct {
		name                                string
		call                                channel.Call
		session, prompt, dir, model, notice string
	}{
		{"first", channel.Call{Request: worker}, "", "all", f.dir, "opus", ""},
		{"without -w", channel.Call{}, "s1", "next", f.dir, "opus", "read-only"},
		{"again", channel.Call{}, "s1", "next", f.dir, "opus", ""},
		{"new", channel.Call{New: true}, "", "all", f.dir, "opus", ""},
		{"moved", channel.Call{Request: backend.Request{Dir: other}}, "", "all", other, "opus", "moved"},
		{"after the move", channel.Call{}, "s5", "next", other, "opus", ""},
		{"default", channel.Call{Channel: "default", Request: worker}, "", "all", f.dir, "opus", ""},
		{"default follows the caller", channel.Call{Channel: "default"}, "", "all", other, "", "moved"},
	}
	for _, s := range steps {
		s.call.Fresh = "all"
		req := f.ask(s.call)
		got, want := []string{req.Session, req.Prompt, req.Dir, req.Model}, []string{s.session, s.prompt, s.dir, s.model}
		if !slices.Equal(got, want) || !strings.Contains(f.notices, s.notice) || s.notice == "" && f.notices != "" {
			t.Errorf("%s: sent %q with notice %q, want %q with %q", s.name, got, f.notices, want, s.notice)
		}
	}
}

func TestStateOfTheShellScript(t *testing.T) {
	f := setUp(t)
	f.state(fmt.Sprintf(`{"channel":"c","sessionId":"old","lastUsed":"2025-01-02T03:04:05.678Z","cwd":%q,"mode":"consult","model":null,"mine":[1]}`, f.dir))
	if req := f.ask(channel.Call{}); req.Session != "old" || req.Dir != f.dir {
		t.Errorf("sent %+v", req)
	}
	if state := f.read("channels", "c.json"); gjson.Get(state, "[version,sessionId,mine.0]").Raw != `[1,"old",1]` {
		t.Errorf("state = %s", state)
	}
}

func TestStateThatCannotBeUsed(t *testing.T) {
	tests := []struct {
		state, want string
		newHelps    bool
	}{
		{`{"version": 2, "sessionId": {}}`, "format 2", false},
		{`{"backend": "codex"}`, "belongs to codex", false},
		{`{"sessionId": "s", "cwd": "/no/such/dir"}`, "which is gone", false},
		{`{"sessionId": `, "not a channel's state", true},
	}
	for _, tt := range tests {
		f := setUp(t)
		f.state(tt.state)
		if err := f.try(t.Context(), channel.Call{}); err == nil || !strings.Contains(err.Error(), tt.want) || len(f.requests) != 0 || f.read("channels", "c.json") != tt.state {
			t.Errorf("%s: %v after %d calls", tt.state, err, len(f.requests))
		}
		if err := f.try(t.Context(), channel.Call{New: true}); (err == nil) != tt.newHelps {
			t.Errorf("%s with New: %v", tt.state, err)
		}
	}
}

func TestOnlyALostConversationIsAskedTwice(t *testing.T) {
	f := setUp(t)
	f.state(`{"sessionId": "lost"}`)
	if req := f.ask(channel.Call{Fresh: "all"}); req.Session != "" || req.Prompt != "all" || len(f.requests) != 2 || f.notices == "" {
		t.Errorf("sent %+v; notices %q", f.requests, f.notices)
	}
	f.during = func(backend.Request) error { return backend.Errorf(backend.Transient, "oops") }
	if err := f.try(t.Context(), channel.Call{}); backend.ClassOf(err) != backend.Transient || len(f.requests) != 3 {
		t.Errorf("%v after %d requests", err, len(f.requests))
	}
	got := gjson.Get(f.read("logs", "c.jsonl"), "..#.[channel,mode,sessionId,numTurns,isError,costUSD,prompt,reply]").Raw
	if want := `[["c","consult","s2",1,false,0.25,"all","re: all"],["c","consult","s2",1,true,0.25,"next","oops"]]`; got != want {
		t.Errorf("transcript = %s", got)
	}
}

func TestCallsQueueAndTheConversationIsSavedEarly(t *testing.T) {
	f := setUp(t)
	release, waiting := make(chan struct{}), make(chan string, 1)
	f.during = func(backend.Request) error { <-release; return nil }
	errs := make([]error, 2)
	var calls sync.WaitGroup
	calls.Go(func() { errs[0] = f.try(t.Context(), channel.Call{}) })
	testkit.WaitFor(t, "the conversation to be saved during its first call", func() bool { return f.saved("c") })

	if err := f.try(t.Context(), channel.Call{Request: backend.Request{Timeout: 1}}); backend.ClassOf(err) != backend.TimedOut {
		t.Errorf("a wait with a timeout: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := f.try(ctx, channel.Call{Notice: func(string) { cancel() }}); backend.ClassOf(err) != backend.Interrupted {
		t.Errorf("an interrupted wait: %v", err)
	}
	calls.Go(func() { errs[1] = f.try(t.Context(), channel.Call{Notice: func(text string) { waiting <- text }}) })
	<-waiting
	close(release)
	calls.Wait()
	if errs[0] != nil || errs[1] != nil || len(f.requests) != 2 || f.requests[1].Session != "s1" {
		t.Errorf("errors %v; requests %+v", errs, f.requests)
	}
}

func TestNamesStayInTheHome(t *testing.T) {
	f := setUp(t)
	for _, name := range []string{"../team", "a/b", "/tmp/x", "..", ".hidden", "-c", "a b", "a\n", strings.Repeat("x", 300)} {
		if err := f.try(t.Context(), channel.Call{Channel: name}); backend.ClassOf(err) != backend.Refused || f.saved(name) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if entries, _ := os.ReadDir(string(f.home)); len(entries) != 0 {
		t.Errorf("the home has %v", entries)
	}
}

// saved reports whether the channel has a conversation to go on with.
func (f *fixture) saved(name string) bool {
	state, err := channel.Load(f.home, name)
	return err == nil && state.Session != ""
}
