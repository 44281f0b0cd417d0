package board

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/home"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/testkit"
)

const started = `{"seq":1,"type":"started","start":{"version":1,"run":"r1","kind":"new-kind","task":"a task","project":"/project"}}` + "\n"

// fixture is a board over one run, r1, whose engine is gone. Its commands are only recorded.
type fixture struct {
	*Board
	t        *testing.T
	home     home.Dir
	commands chan Command
}

func serve(t *testing.T) *fixture {
	f := &fixture{t: t, home: home.Dir(t.TempDir()), commands: make(chan Command, 16)}
	f.write("runs/r1/journal.jsonl", started)
	var err error
	f.Board, err = Listen(Config{
		Sources: roster.Sources{Home: f.home},
		Team: func(_ context.Context, c Command) Output {
			f.commands <- c
			return Output{}
		},
		Staff: func(_ context.Context, r *roster.Roster) roster.Staff { return roster.Staff{Roster: r} },
		Today: func(_ context.Context, s *runstate.State) (*runstate.State, *roster.Roster) { return s, s.Roster },
	}, 0)
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error)
	go func() { served <- f.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return f
}

func (f *fixture) write(name, text string) string {
	return testkit.WriteFile(f.t, f.home.Path(name), text)
}

// ask sends what the page would, a POST if there is a body, after any changes.
func (f *fixture) ask(path, body string, changes ...func(*http.Request)) (int, string) {
	f.t.Helper()
	r, err := http.NewRequest(http.MethodGet, f.URL()+path, strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	if r.Close = true; body != "" {
		r.Method = http.MethodPost
		r.Header.Set("Origin", "http://"+r.Host)
	}
	for _, change := range changes {
		change(r)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Security-Policy") != policy {
		f.t.Errorf("%s came without the policy", path)
	}
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestGuard(t *testing.T) {
	f := serve(t)
	for name, change := range map[string]func(*http.Request){
		"no token":       func(r *http.Request) { r.URL.Path = "/api/actions" },
		"a longer token": func(r *http.Request) { r.URL.Path = "/" + f.token + "x/api/actions" },
		"no origin":      func(r *http.Request) { r.Header.Del("Origin") },
		"a null origin":  func(r *http.Request) { r.Header.Set("Origin", "null") },
		"another port":   func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") },
		"a foreign read": func(r *http.Request) { r.Method = http.MethodGet; r.Header.Set("Origin", "http://other.test") },
		"a rebound name": func(r *http.Request) {
			r.Host = "other.test:" + r.URL.Port()
			r.Header.Set("Origin", "http://"+r.Host)
		},
	} {
		if code, text := f.ask("api/actions", `{"name":"stop","run":"r1"}`, change); code != http.StatusForbidden || strings.Contains(text, f.token) {
			t.Errorf("%s: got %d %s", name, code, text)
		}
	}
	if len(f.commands) > 0 {
		t.Errorf("a refused request ran %v", <-f.commands)
	}
	if code, text := f.ask("", ""); code != http.StatusOK || !strings.Contains(text, "<title>team board") {
		t.Errorf("the page: got %d %s", code, text)
	}
}

func TestTextIsNeverAFlag(t *testing.T) {
	f := serve(t)
	for body, want := range map[string]Command{
		`{"name":"note","run":"r1","text":"--json"}`:                    {"/project", []string{"tell", "--", "r1", "--json"}, ""},
		`{"name":"retry","run":"r1","subtask":"--mine","text":"-h"}`:    {"/project", []string{"retry", "--detach", "--member=", "--note=-h", "--", "r1", "--mine"}, ""},
		`{"name":"revise","run":"r1","request":"-f","text":"--wait 1"}`: {"/project", []string{"reply", "--file=-", "--", "r1", "-f"}, "revise --wait 1"},
		`{"name":"start","text":"--commit","pipeline":"--commit"}`:      {"", []string{"run", "--detach", "--json", "--file=-", "--pipeline=--commit"}, "--commit"},
	} {
		if code, text := f.ask("api/actions", body); code != http.StatusOK {
			t.Errorf("%s: got %d %s", body, code, text)
		} else if got := <-f.commands; !reflect.DeepEqual(got, want) {
			t.Errorf("%s ran %q, want %q", body, got, want)
		}
	}
}

func TestRefusedActions(t *testing.T) {
	f := serve(t)
	for _, body := range []string{
		`{"name":"trust","run":"r1"}`, `{"name":"undo"}`, `{"name":"undo","run":"../runs/r1"}`,
		`{"name":"edit","run":"r1","text":"approve"}`, `{"name":"stop","run":"r1","args":["--help"]}`, `[`,
	} {
		if code, text := f.ask("api/actions", body); code != http.StatusUnprocessableEntity || len(f.commands) > 0 {
			t.Fatalf("%s: got %d %s", body, code, text)
		}
	}
}

func TestFilesStayInTheRunsFolder(t *testing.T) {
	f := serve(t)
	outside := f.write("outside", "PRIVATE")
	dir := filepath.Dir(f.write("runs/r1/gate.log", strings.Repeat("x", maxText)+"\x1b[31mthe end"))
	for _, err := range []error{os.Symlink(outside, filepath.Join(dir, "link")), syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"../../outside", outside, "link", "pipe", "."} {
		if code, text := f.ask("api/runs/r1/text?file="+url.QueryEscape(name), ""); code == http.StatusOK || strings.Contains(text, "PRIVATE") {
			t.Errorf("%s: got %d %s", name, code, text)
		}
	}
	_, text := f.ask("api/runs/r1/text?file=gate.log", "")
	if text = gjson.Parse(text).Str; !strings.HasPrefix(text, "(only the end") || !strings.HasSuffix(text, "xthe end") {
		t.Errorf("a long log came as %.80q", text)
	}
}

func TestUnreadableJournalsAreNamedAndSkipped(t *testing.T) {
	f := serve(t)
	f.write("runs/r2/journal.jsonl", started+`{"seq":3,"type":"note"}`+"\n")
	f.write("runs/r3/journal.jsonl", `{"start":{"version":99}}`+"\n")
	_, text := f.ask("api/runs", "")
	if gjson.Get(text, "runs.#.run").Raw != `["r1"]` || !strings.Contains(text, "r2/journal.jsonl is damaged") || !strings.Contains(text, "r3/journal.jsonl has format 99") {
		t.Errorf("got %s", text)
	}
}

func TestARunOfAnUnknownKindHasATimeline(t *testing.T) {
	f := serve(t)
	f.write("runs/r1/journal.jsonl", started+`{"seq":2,"type":"call_started","job":"draft","call":{"id":"1","member":"m"}}
{"seq":3,"type":"call_finished","job":"draft","call":{"id":"1","member":"m","reply":"REPLY"}}
{"seq":4,"type":"call_started","job":"polish","call":{"id":"2","member":"m"}}
`)
	if _, text := f.ask("api/runs/r1?seen=4-running", ""); gjson.Get(text, "timeline.#.outcome").Raw != `["done","stopped"]` {
		t.Errorf("got %s", text)
	}
	if _, text := f.ask("api/runs/r1/text?reply=3", ""); gjson.Parse(text).Str != "REPLY" {
		t.Errorf("the reply came as %s", text)
	}
}
