package verdict

import (
	"fmt"
	"testing"
)

func TestReopen(t *testing.T) {
	for reply, want := range map[string]string{
		"REOPEN: api add JSON tags":                                   "api|add JSON tags|<nil>",
		"Looked.\n**REOPEN:** `API` — tags\nin a.go\nVERDICT: reopen": "api|tags\nin a.go|<nil>",
		"- Reopen: web-app: the path":                                 "web-app|the path|<nil>",
		"<think>REOPEN: web-app</think>REOPEN: <api> tags":            "api|tags|<nil>",
		"REOPEN: none\nVERDICT: abandon":                              "||<nil>",
		"I would not reopen: api is fine":                             "||<nil>",
		"REOPEN: db tags":                                             `||it would reopen "db", which is none of: api, web-app`,
		"REOPEN: api a\nREOPEN: web-app b":                            "||it would reopen both api and web-app; name the one that must change first",
	} {
		id, note, err := Reopen(reply, []string{"api", "web-app"})
		if got := fmt.Sprintf("%s|%s|%v", id, note, err); got != want {
			t.Errorf("Reopen(%q) = %q, want %q", reply, got, want)
		}
	}
}
