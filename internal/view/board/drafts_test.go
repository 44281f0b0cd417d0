package board

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestDraftsStayInTheHomeAndGoWithTheirRun(t *testing.T) {
	f := serve(t)
	f.write("journal.jsonl", started) // so that ".." would pass for a run
	f.write("drafts/torn.json", `{"key":`)
	for _, body := range []string{
		`{"key":"r1 note","value":"OF-THE-RUN"}`, `{"key":".. task","value":false}`,
		`{"key":"../../sent","value":"x"}`, `{"key":"../../sent"}`, `{"key":"never saved"}`,
	} {
		if code, text := f.ask("api/drafts", body); code != http.StatusOK {
			t.Fatalf("%s: got %d %s", body, code, text)
		}
	}
	has := func(want string) {
		t.Helper()
		if _, text := f.ask("api/drafts", ""); gjson.Get(text, "#.value").Raw != want {
			t.Errorf("got %s, want the values %s", text, want)
		}
	}
	has(`[false,"OF-THE-RUN"]`)
	if err := os.RemoveAll(filepath.Join(f.home.Runs(), "r1")); err != nil {
		t.Fatal(err)
	}
	has(`[false]`)
}

func TestSearchReadsTheWholeTask(t *testing.T) {
	f := serve(t)
	f.write("runs/r1/journal.jsonl", strings.Replace(started, "a task", strings.Repeat("long ", 500)+"Needle", 1))
	for query, want := range map[string]string{"NEEDLE+hay": `["needle"]`, "hay": ""} {
		if _, text := f.ask("api/runs?search="+query, ""); gjson.Get(text, "runs.0.found").Raw != want {
			t.Errorf("%s: got %s", query, text)
		}
	}
}

func TestAFollowUpsTitleSaysWhatItIsFor(t *testing.T) {
	f := serve(t)
	const comment = `{"file":"a.go","line":2,"text":"Return the error\nand log it"}`
	for fields, want := range map[string]string{
		`"comments":[` + comment + `]`:                            "Return the error (a.go:2)",
		`"text":" ","comments":[` + comment + `,` + comment + `]`: "Return the error (a.go:2), and 1 other comment",
		`"text":"Tidy up","comments":[` + comment + `]`:           "Tidy up",
	} {
		if code, text := f.ask("api/actions", `{"name":"follow","run":"r1",`+fields+`}`); code != http.StatusOK {
			t.Fatalf("%s: got %d %s", fields, code, text)
		}
		if got, _, _ := strings.Cut((<-f.commands).Stdin, "\n"); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}
